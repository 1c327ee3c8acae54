#include "generator/parallelize/restate/carried_slices.h"

#include "generator/analysis/data_flow.h"
#include "generator/analysis/store_order.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

void carry_in_variables(FramedLoop& framed, Restatement& result, ScheduleContext& context) {
  result.kept_apart.merge(carry_fixed_cells(framed, context.scratch, context.names));
}

Block updates_of(const VarSet& vars, const Block& body) {
  // The slicer keeps all that the block does not declare.
  Block others;
  for (const auto& [name, var] : from_outside(assigned_vars(body), body)) {
    if (!vars.contains(name)) others.push_back(make(Declare{var}));
  }
  Block slice = slice_for(concat({others, body}), [](const Stmt&) { return false; });
  const VarSet outer = declared_vars(others);
  std::erase_if(slice, [&](const Stmt& it) {
    return it.as<Declare>() && outer.contains(it.as<Declare>()->var.name);
  });
  return slice;
}

bool is_read_beside_updates(const Var& var, const Block& body) {
  const Block rest =
      slice_for(concat({{make(Declare{var})}, body}), [](const Stmt&) { return true; });
  return used_vars(rest).contains(var.name);
}

bool can_run_ahead(const VarSet& vars, const ForLoop& loop, Restatement& result) {
  const Block updates = updates_of(vars, loop.body);
  if (contains_stmt<Evaluate>(updates)) return false;
  const auto part = [&](const Block& nest) {
    return Block{
        map_bodies(nest.front(), [&](const Block& body) { return updates_of(vars, body); })};
  };
  for (const auto& [name, array] : pointers_among(used_vars(updates))) {
    const auto conditions = when_loads_come_first(array, {make(loop)}, part);
    if (!conditions) return false;
    for (const Expr& it : *conditions) result.scratch.require(it);
    result.kept_apart.emplace(name, array);
  }
  return true;
}

}  // namespace heddle
