#include "generator/parallelize/reductions/postpone_huge_terms.h"

#include <algorithm>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/term_sizes.h"
#include "generator/parallelize/guards/replay.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/support/errors.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

using AddRewriter = std::function<Block(const ScatterAdd&)>;

Block rewrite_adds(const Block& block, const VarSet& arrays, const AddRewriter& rewriter) {
  return rewrite_stmts(block, [&](const Stmt& stmt) {
    const auto add = as_scatter_add(stmt);
    return add && arrays.contains(add->array.name) ? rewriter(*add) : Block{stmt};
  });
}

VarSet arrays_at_risk(const Block& body) {
  VarSet arrays;
  for (const auto& [name, scatter] : scatters_in(body)) {
    if (!scatter.array.type.element().is_float()) continue;
    const Reduce sum{ReduceOp::Add, {scatter.array}};
    const Block terms = rewrite_adds(body, {{name, scatter.array}}, [&](const ScatterAdd& add) {
      return Block{make(Reduce{sum.op, sum.cells, {add.amount}})};
    });
    if (!sizes_of_terms(terms, sum).are_small) arrays.emplace(name, scatter.array);
  }
  return arrays;
}

class Postponer {
 public:
  Postponer(KernelSite& site, const VarSet& arrays) : site_(site), arrays_(arrays) {}

  Block run() const {
    const auto after = adds_at(Moment::After);
    const auto adds = after ? after : adds_at(Moment::Before);
    if (!adds) return serial();
    const Stmt plain =
        site_.with_body(rewrite_adds(site_.kernel.body, arrays_, [&](const ScatterAdd& add) {
          return Block{atomic_add(address(add.array, {add.subscript}), unless_huge(add.amount))};
        }));
    site_.remark("terms near the end of the range are added in order");
    return concat(
        {cleared_flag(flag_, site_.context.target),
         after ? Block{plain, in_order(*adds)} : Block{searching(*adds), in_order(*adds), plain}});
  }

 private:
  std::optional<Block> adds_at(Moment moment) const {
    const auto take_adds = [&](const Stmt& stmt) {
      const auto add = as_scatter_add(stmt);
      return add && arrays_.contains(add->array.name) ? Block{stmt} : Block{};
    };
    return replay(site_.unchanged(), moment, take_adds, site_.names);
  }

  Block serial() const {
    site_.context.diagnostics.report(one_thread_warning(
        site_.location,
        {{site_.location,
          "its terms pass through cells that it overwrites, so atomics could not be kept from "
          "overflowing; use a local array for those"}}));
    return {make(Kernel{"serial", "One thread, in order.", on_one_thread(site_.kernel.body)},
                 site_.location)};
  }

  Expr unless_huge(const Expr& amount) const {
    return call(amount.type(), Intrinsic::UnlessHuge, {amount, flag_});
  }

  Stmt searching(const Block& adds) const {
    const Block marks = rewrite_adds(adds, arrays_, [&](const ScatterAdd& add) {
      return Block{make(Evaluate{unless_huge(add.amount)})};
    });
    // The loops at the top are those that were parallel.
    const Block body = edit_stmts<ForLoop>(marks, [&](ForLoop& loop) {
      if (std::ranges::count(site_.nest.loops, loop.counter, &ForLoop::counter) > 0)
        loop.binding = Binding::Parallel;
    });
    return make(Kernel{.label = site_.label_for("find_huge"), .body = body}, site_.location);
  }

  Stmt in_order(const Block& adds) const {
    const Expr has_none =
        binary(BinaryOp::Equal, load(flag_, {index_constant(0)}), constant(int_type, 0));
    Block body = {make(IfThenElse{has_none, {make(Exit{ExitKind::Return})}})};
    append(body, rewrite_adds(adds, arrays_, [&](const ScatterAdd& add) -> Block {
             const Var term = site_.names.fresh("term", add.amount.type());
             return {make(Declare{term, add.amount}),
                     make(IfThenElse{call(bool_type, Intrinsic::IsHuge, {term}),
                                     {without_atomic({add.array, add.subscript, term})}})};
           }));
    return make(Kernel{.label = site_.label_for("huge_terms"),
                       .summary = "In another order, terms this large might overflow.",
                       .body = body,
                       .is_last_resort = true},
                site_.location);
  }

  KernelSite& site_;
  const VarSet& arrays_;
  const Var flag_ = site_.names.fresh("has_huge", pointer_to(Scalar::I32));
};

}  // namespace

Program postpone_huge_terms(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const VarSet arrays = arrays_at_risk(site.kernel.body);
    return arrays.empty() ? site.unchanged() : Postponer(site, arrays).run();
  });
}

}  // namespace heddle
