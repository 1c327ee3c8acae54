#include "generator/cpu/form_workgroups.h"

#include <algorithm>
#include <array>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/target/thresholds/cpu.h"
#include "ir/intrinsics.h"
#include "ir/plan.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr std::array axis_names = {"x", "y", "z"};

// A rough count of loads and stores, in terms that the launcher knows.
class WorkEstimate {
 public:
  WorkEstimate(std::vector<ForLoop> shared, const Block& kernel)
      : loops_(std::move(shared)), kernel_(kernel), launcher_(kernel) {}

  bool is_even() const { return is_even_; }

  Polynomial of(const Block& block) {
    Polynomial work;
    for (const Stmt& stmt : block) {
      if (const auto* dot = stmt.as<Dot>()) {
        work = work + of_loop({dot->counter, dot->begin, dot->end});
      } else if (const auto* loop = stmt.as<ForLoop>()) {
        work = work + of_loop(*loop);
      } else {
        work = work + of_other(stmt);
      }
    }
    return work;
  }

 private:
  Polynomial of_loop(const ForLoop& loop) {
    is_even_ &= launcher_.is_parameter(loop.begin + loop.end);
    loops_.push_back(loop);
    const Polynomial trips =
        most_trips(loops_, loops_.size() - 1, kernel_).value_or(thresholds::cpu::guessed_trips);
    const Polynomial each = of(loop.body);
    loops_.pop_back();
    return each == 0 ? trips : trips * each;
  }

  Polynomial of_other(const Stmt& stmt) {
    int64_t own = stmt.as<Store>() || stmt.as<Reduce>() || stmt.as<Evaluate>() ? 1 : 0;
    for (const Expr& operand : operands_of(stmt)) {
      visit_exprs(operand, [&](const Expr& node) {
        own += is_library_call(node) ? thresholds::cpu::library_call_work : node.as<Load>() ? 1 : 0;
      });
    }
    Polynomial work = own;
    for (const Block* body : bodies_of(stmt)) work = work + of(*body);
    is_even_ &= !stmt.as<While>();
    return stmt.as<While>() ? (work + 1) * thresholds::cpu::guessed_trips : work;
  }

  std::vector<ForLoop> loops_;
  const Block& kernel_;
  Domain launcher_;
  bool is_even_ = true;
};

// Products of extents could overflow as integers, where the C skips their loops.
Expr as_double(const Polynomial& value) {
  const Type type{Scalar::F64};
  Expr sum;
  for (const Polynomial::Term& term : value.terms()) {
    const Expr one = float_constant(type, 1);
    Expr product = float_constant(type, static_cast<double>(term.coefficient));
    for (const Expr& factor : term.factors) {
      const Expr wide = cast(type, without_traps(factor));
      product = product == one ? wide : product * wide;
    }
    sum = sum ? sum + product : product;
  }
  return sum ? sum : float_constant(type, 1);
}

Block form_in_kernel(KernelSite& site) {
  Nest& nest = site.nest;
  Kernel& kernel = site.kernel;
  kernel.grid = kernel.block = constant(int_type, 1);
  const Domain launcher(kernel.body);
  const auto workload_of = [&](size_t at) {
    return *evaluate(kernel.plan->layout.extent(kernel.plan->axis_of(nest.loops[at].counter)));
  };
  // An inner loop that is one workload at most keeps its constant bounds.
  const auto can_share = [&](size_t at) {
    const ForLoop& loop = nest.loops[at];
    const auto trips = evaluate(trip_count(loop));
    return launcher.is_parameter(loop.begin + loop.end) &&
           (at == 0 || !trips || *trips > workload_of(at));
  };
  size_t shared = 0;
  while (shared < std::min(nest.loops.size(), axis_names.size()) && can_share(shared)) ++shared;
  if (shared == 0) return site.unchanged();

  const auto boundary = nest.loops.begin() + static_cast<ptrdiff_t>(shared);
  WorkEstimate estimate({nest.loops.begin(), boundary}, kernel.body);
  const Expr work =
      as_double(estimate.of(Nest{{boundary, nest.loops.end()}, nest.body}.to_block()));
  const Expr each = index_constant(estimate.is_even() ? thresholds::cpu::even_workgroups
                                                      : thresholds::cpu::uneven_workgroups);
  std::vector<Expr> arguments = {leaves_partial_results(nest.body)
                                     ? named_extent("most_parts", most_partial_results)
                                     : call(index_type, Intrinsic::ForEachThread, {each}),
                                 work};
  for (size_t axis = 0; axis < shared; ++axis) {
    ForLoop& loop = nest.loops[shared - 1 - axis];
    const int64_t workload = workload_of(shared - 1 - axis);
    arguments.push_back(
        call(records::axis, Intrinsic::Axis, {loop.begin, loop.end, index_constant(workload)}));
    loop.begin = field(of_workgroup(axis_names.at(axis)), "begin");
    loop.end = field(of_workgroup(axis_names.at(axis)), "end");
  }
  const Var grid = site.names.fresh("grid", records::grid);
  kernel.grid = grid;
  return {make(Declare{grid, call(grid.type, Intrinsic::ShareOut, arguments)}),
          site.with_body(nest.to_block())};
}

}  // namespace

Block with_whole_bounds(const Kernel& kernel, const Block& launcher) {
  std::vector<Expr> axes;
  for (const auto& [var, value] : stmts_in<Declare>(launcher)) {
    if (Expr(var) == kernel.grid) axes = value.as<Call>()->arguments;
  }
  std::erase_if(axes, [](const Expr& it) { return it.type().form != Form::Record; });
  return rewrite_exprs(kernel.body, [&](const Expr& expr) {
    const auto* bound = expr.as<Field>();
    for (size_t at = 0; bound && at < axes.size(); ++at) {
      if (bound->record == of_workgroup(axis_names.at(at)))
        return axes[at].as<Call>()->arguments[bound->name == "begin" ? 0 : 1];
    }
    return expr;
  });
}

Program form_workgroups(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, form_in_kernel);
}

}  // namespace heddle
