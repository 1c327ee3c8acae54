#include "generator/schedule/cut_scan.h"

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

CutScan cut_scan(const Nest& nest, KernelSite& site) {
  Names& names = site.names;
  CutScan scan{cut_for_teams(nest, site)};
  CutSweep& cut = scan.cut;
  Block& body = cut.nest.body;
  scan.tally = tally_of(body);
  scan.pass = {names.fresh("p", index_type), constant(index_type, 0), cut.parts, {}, Binding::Team};
  const Expr first = iteration_number(nest) * cut.parts;
  const Expr passed = first + Expr(scan.pass.counter);

  for (const Reduce& reduce : reductions_out_of(nest.body)) {
    const Var& var = *reduce.cells.front().as<Var>();
    const Type& type = reduce.values.front().type();
    const Var starts = names.derived(var, "starts", pointer_to(type.scalar));
    cut.setup.push_back(
        make(Allocate{starts, {iteration_count(nest) * cut.parts}, Memory::Scratch}));

    const Var total = names.derived(var, "part", type);
    scan.tally = rewrite_reduces(scan.tally, reduce, [&](const Reduce& it) -> Block {
      return {make(Reduce{it.op, {total}, it.values})};
    });
    scan.tally.insert(scan.tally.begin(), make(Declare{total, identity_of(reduce.op, type)}));
    scan.tally.push_back(make(Store{starts, {first + cut.part}, total}));

    append(scan.pass.body, {make(Declare{total, load(starts, {passed})}),
                            make(Store{starts, {passed}, cast(type, var)}),
                            make(Reduce{reduce.op, {var}, {total}})});

    const Var carry = names.derived(var, "carry", var.type);
    body = rename(body, var, carry);
    body.insert(body.begin(),
                make(Declare{carry, cast(var.type, load(starts, {first + cut.part}))}));
  }
  return scan;
}

}  // namespace heddle
