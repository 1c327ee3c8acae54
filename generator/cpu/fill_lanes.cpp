#include "generator/cpu/fill_lanes.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "generator/analysis/accesses.h"
#include "generator/analysis/axis_facts.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/cpu/reduce_in_lanes.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/parallelize/reductions/mark_sweeps.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Compilers regroup integers by themselves, but keep no position beside a maximum.
bool needs_lanes(const Reduce& reduce) {
  return reduce.op != ReduceOp::Last &&
         (reduce.values.front().type().is_float() || reduce.cells.size() > 1);
}

// The subscript with the inner loops' counters at zero, if each moves it by a constant.
std::optional<Polynomial> without_inner_steps(const Access& access) {
  if (!access.domain.is_static(access.subscript)) return {};
  Polynomial index = access.index;
  for (const Var& counter : access.domain.counters() | std::views::drop(1)) {
    const auto stride = stride_along(access, counter);
    if (!stride) return {};
    index = index - Polynomial(counter) * *stride;
  }
  return index;
}

bool are_a_known_way_apart(const Access& a, const Access& b) {
  const auto first = without_inner_steps(a);
  const auto second = without_inner_steps(b);
  return a.array == b.array && first && second && (*first - *second).as_constant();
}

// GCC takes the mark to mean that accesses which it cannot compare never meet, even within one
// iteration, and may then move a store past a later access.
bool shows_its_order(const Stmt& loop, const std::vector<Expr>& in_place) {
  const auto is_repeated = [](const Access& it) { return it.domain.counters().size() > 1; };
  const std::vector<Access> accesses = accesses_in({loop});
  for (const Access& store : accesses) {
    for (const Access& other : accesses) {
      const bool may_follow = &other > &store || (is_repeated(store) && is_repeated(other));
      if (store.is_write && may_follow && may_be_one(store.array, other.array, in_place) &&
          !are_a_known_way_apart(store, other)) {
        return false;
      }
    }
  }
  return true;
}

// GCC drops the mark of a loop whose test branches.
bool may_branch(const Expr& bound) {
  return any_expr(bound, [](const Expr& node) {
    const auto* it = node.as<Binary>();
    return node.as<Select>() || node.as<Load>() || (it && it->op > BinaryOp::Mul) ||
           (node.as<Call>() && node.type().is_value());
  });
}

class LaneFiller {
 public:
  explicit LaneFiller(KernelSite& site) : site_(site) {}

  Block fill(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) append(code, fill(stmt, code));
    return code;
  }

 private:
  Block fill(const Stmt& stmt, const Block& earlier) {
    const auto* loop = stmt.as<ForLoop>();
    if (const auto* reduce = stmt.as<Reduce>()) return in_sequence(*reduce);
    if (loop && (loop->binding == Binding::Team || loop->binding == Binding::Seldom)) return {stmt};
    if (loop && !is_short_loop(stmt) && !holds_long_loop(loop->body))
      return loop->binding == Binding::Parallel ? vectorized(stmt) : from_serial(stmt, earlier);
    const Stmt outer = map_bodies(stmt, [&](const Block& body) { return fill(body); });
    return {loop && loop->binding == Binding::Parallel ? with_binding(outer, Binding::Serial)
                                                       : outer};
  }

  Block from_serial(const Stmt& stmt, const Block& earlier) {
    // A dot's own serial loops are as they should be.
    if (site_.kernel.root == RootOperation::Dot) return {stmt};
    const Stmt sweep = mark_sweeps({stmt}, site_.context.strict_fp, site_.names).front();
    if (!as_sweep(sweep) || !stays_parallel_in_place(sweep)) return in_sequence({stmt});
    if (std::ranges::none_of(reductions_out_of({sweep}), restarts_at_nan, &Reduce::op))
      return checked(sweep, earlier);

    if (writes_memory({sweep})) return in_sequence({stmt});
    Block code;
    for (const Stmt& part :
         with_plain_reductions({sweep}, site_.names).value_or(in_sequence({stmt})))
      append(code, as_sweep(part) ? checked(part, {}) : Block{part});
    return code;
  }

  // The guard lets two arrays be one where the parallel loops allow it, and this is none of them.
  bool stays_parallel_in_place(const Stmt& sweep) const {
    if (!writes_memory({sweep})) return true;
    return std::ranges::all_of(site_.kernel.in_place, [&](const Expr& in_place) {
      return is_surely_parallel(as_if(in_place, {sweep}).front());
    });
  }

  // A loop that gets no lanes keeps its order, and needs no check.
  Block checked(const Stmt& sweep, const Block& earlier) {
    if (!can_mark(sweep)) return vectorized(sweep);
    const CheckedSweep it =
        check_range(sweep, earlier, changing_arrays({sweep}, site_.kernel.in_place), site_.names);
    return concat({it.before, vectorized(it.sweep), in_sequence(it.after)});
  }

  bool can_mark(const Stmt& stmt) const {
    const Block& body = stmt.as<ForLoop>()->body;
    // A local array is one piece of memory for all iterations.
    return !any_expr(body, is_library_call) && !contains_stmt<Allocate>(body) &&
           shows_its_order(stmt, site_.kernel.in_place);
  }

  Block vectorized(const Stmt& stmt) {
    ForLoop loop = *stmt.as<ForLoop>();
    const bool is_markable = can_mark(stmt);
    const bool wants_lanes = std::ranges::any_of(reductions_out_of({stmt}), needs_lanes);
    if (is_markable && wants_lanes) {
      if (auto code = reduce_in_lanes(stmt, site_)) return *code;
    }

    // Clang would take the mark as leave to regroup floats.
    loop.binding = is_markable && !wants_lanes ? Binding::Parallel : Binding::Serial;
    loop.body = with_loops_unrolled(in_sequence(loop.body));
    Block code;
    if (loop.binding == Binding::Parallel && may_branch(loop.end)) {
      const Var end = site_.names.derived(loop.counter, "end", loop.counter.type);
      code.push_back(make(Declare{end, std::exchange(loop.end, end)}, stmt.location()));
    }
    code.push_back(make(loop, stmt.location()));
    return code;
  }

  KernelSite& site_;
};

}  // namespace

Program fill_lanes(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) -> Block {
    // No guard keeps the arrays of a kernel without a root apart.
    if (site.kernel.root == RootOperation::None) return site.unchanged();
    return {site.with_body(LaneFiller(site).fill(site.kernel.body))};
  });
}

}  // namespace heddle
