#include "generator/gpu/plan/teams/cut_scan.h"

#include <vector>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/reductions/partial.h"
#include "generator/parallelize/reductions/wide_form.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

CutScan cut_scan(const Nest& nest, const VarSet& needed, KernelSite& site) {
  Names& names = site.names;
  CutScan scan{cut_sweep(nest, {}, site)};
  CutSweep& cut = scan.cut;
  Block& body = cut.nest.body;
  Block steps = {body.back()};
  body.pop_back();
  Block totals = aggregate_of(steps);
  Block waits;
  Block ends;

  // The tickets' cell comes first, and then the notes of each running value.
  const Var notes = names.fresh("notes", pointer_to(Scalar::U64));
  cut.tickets = address(notes, {index_constant(0)});
  int words = 0;
  for (const Reduce& reduce : running_values_of(nest.body)) {
    const Var& var = *reduce.cells.front().as<Var>();
    const Type& type = reduce.values.front().type();
    const int own_words = type.element_bytes() > unsigned_type.element_bytes() ? 2 : 1;
    const Expr row = iteration_count(nest) * words + iteration_number(nest) * own_words;
    const Expr own_notes = address(notes, {simplify(row * cut.parts + 1)});
    words += own_words;

    const Partial partial(reduce, names);
    const Var& total = partial.vars().front();
    totals = partial.around(totals, regroups_floats(reduce) ? telling_op(reduce.op) : reduce.op);
    const Var before = names.derived(var, "before", type);
    const Var carry = names.derived(var, "carry", var.type);
    append(waits, {make(Declare{before, call(type, Intrinsic::LookBack,
                                             {own_notes, cut.part, cast(type, var), total,
                                              combiner_for(reduce.op)})}),
                   make(Declare{carry, cast(var.type, before)})});
    steps = rename(steps, var, carry);

    if (regroups_floats(reduce)) {
      const Intrinsic serves =
          reduce.op == ReduceOp::Add ? Intrinsic::CanAdd : Intrinsic::CanMultiply;
      const Expr post =
          call(void_type, Intrinsic::Post, {own_notes, cut.part, cast(type, carry)}, {}, {type});
      ends.push_back(make(IfThenElse{unary(UnaryOp::Not, call(bool_type, serves, {before, total})),
                                     {make(Evaluate{post})}}));
    }
    if (needed.contains(var.name)) {
      const Var last = names.derived(var, "last", pointer_to(var.type.scalar));
      cut.setup.push_back(make(Allocate{last, {iteration_count(nest)}, Memory::Scratch}));
      ends.push_back(make(IfThenElse{binary(BinaryOp::Equal, cut.part, cut.parts - 1),
                                     {make(Store{last, {iteration_number(nest)}, carry})}}));
      scan.reloads.push_back(make(Assign{var, load(last, {iteration_number(nest)})}));
    }
  }
  for (const Block& part : {totals, waits, steps, ends}) append(body, part);
  const Expr cells = simplify(iteration_count(nest) * cut.parts * words + 1);
  append(cut.setup, {make(Allocate{notes, {cells}, Memory::Scratch}),
                     make(Evaluate{call(void_type, Intrinsic::Clear, {notes, cells})})});
  return scan;
}

}  // namespace heddle
