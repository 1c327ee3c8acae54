#include "generator/gpu/plan/teams/cut_scan.h"

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/analysis/term_sizes.h"
#include "generator/parallelize/reductions/partial.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/wide_form.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

namespace {

// The pass over the parts again, for one running value. `starts` and `total` are one part's.
Block in_order(const CutSweep& cut, const Block& aggregate, const Reduce& reduce, const Expr& start,
               const Load& starts, const Expr& total) {
  const Expr& var = reduce.cells.front();
  Block terms = aggregate;
  terms.back() = with_only(terms.back(), reduce);
  const Intrinsic test = reduce.op == ReduceOp::Add ? Intrinsic::CanAdd : Intrinsic::CanMultiply;
  ForLoop parts = cut.nest.loops.back();
  parts.binding = Binding::Serial;
  parts.body = {
      make(Store{starts.array, starts.subscripts, cast(total.type(), var)}),
      make(IfThenElse{
          call(bool_type, test, {var, total}), {make(Reduce{reduce.op, {var}, {total}})}, terms})};
  return in_sequence({make(Comment{range_comment}), write_cell(var, start), make(parts)});
}

}  // namespace

CutScan cut_scan(const Nest& nest, const Cutting& cutting, KernelSite& site) {
  Names& names = site.names;
  CutScan scan{cut_sweep(nest, cutting, site)};
  CutSweep& cut = scan.cut;
  Block& body = cut.nest.body;
  const Block aggregate = aggregate_of(body);
  scan.aggregate = aggregate;
  ForLoop pass{names.fresh("p", index_type), constant(index_type, 0), cut.parts, {}, Binding::Team};
  const Expr first = iteration_number(nest) * cut.parts;
  const Expr passed = first + Expr(pass.counter);
  const auto for_each_part = [&](const Var& var, const char* suffix, const Type& type) {
    Var array = names.derived(var, suffix, pointer_to(type.scalar));
    cut.setup.push_back(
        make(Allocate{array, {iteration_count(nest) * cut.parts}, Memory::Scratch}));
    return array;
  };

  Block checks;
  for (const Reduce& reduce : reductions_out_of(nest.body)) {
    const Var& var = *reduce.cells.front().as<Var>();
    const Type& type = reduce.values.front().type();
    const bool is_checked = may_leave_range(nest.body, reduce);
    const ReduceOp op = is_checked ? telling_op(reduce.op) : reduce.op;
    const Var starts = for_each_part(var, "starts", type);
    const Var totals = is_checked ? for_each_part(var, "totals", type) : starts;

    const Partial partial(reduce, names);
    const Var& total = partial.vars().front();
    scan.aggregate = partial.around(scan.aggregate, op);
    scan.aggregate.push_back(make(Store{totals, {first + cut.part}, total}));

    append(pass.body, {make(Declare{total, load(totals, {passed})}),
                       make(Store{starts, {passed}, cast(type, var)}),
                       make(Reduce{reduce.op, {var}, {total}})});
    if (is_checked) {
      const Var start = names.derived(var, "start", var.type);
      scan.pass.push_back(make(Declare{start, var}));
      checks.push_back(
          make(IfThenElse{unary(UnaryOp::Not, stayed_in_range(op, var)),
                          in_order(cut, aggregate, reduce, start, {starts, {first + cut.part}},
                                   load(totals, {first + cut.part}))}));
    }

    const Var carry = names.derived(var, "carry", var.type);
    body = rename(body, var, carry);
    body.insert(body.begin(),
                make(Declare{carry, cast(var.type, load(starts, {first + cut.part}))}));
  }
  scan.pass.push_back(make(pass));
  append(scan.pass, checks);
  return scan;
}

}  // namespace heddle
