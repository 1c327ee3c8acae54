#include "generator/parallelize/long_folds.h"

#include <algorithm>

#include "generator/analysis/cells.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/guards/device_values.h"
#include "generator/parallelize/place_region.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

bool steers_loops(const VarSet& vars, const Block& block) {
  return count_stmts(block,
                     [&](const Stmt& it) {
                       const auto is_steered = [&](const Expr& operand) {
                         return uses_any(operand, vars);
                       };
                       return !bodies_of(it).empty() && contains_stmt<ForLoop, While>({it}) &&
                              std::ranges::any_of(operands_of(it), is_steered);
                     }) > 0 ||
         std::ranges::any_of(accesses_in(block),
                             [&](const Access& it) { return uses_any(it.subscript, vars); });
}

}  // namespace

Block with_long_folds_in_scratch(const Block& block, ScheduleContext& context) {
  for (auto at = block.begin(); at != block.end(); ++at) {
    const auto* loop = at->as<ForLoop>();
    if (!loop || !pointers_among(used_vars({*at})).empty() ||
        long_loop_depth({*at}, thresholds::most_launcher_trips) == 0)
      continue;
    const VarSet results = carried_vars(*loop);
    const VarSet own = declared_vars({block.begin(), at});
    if (results.empty() || !used_vars(loop->body).contains(loop->counter.name) ||
        united(own, results).size() != own.size() ||
        steers_loops(with_followers(results, block), block))
      continue;
    ScheduleContext trial = context;
    Block allocations;
    Block before(block.begin(), at);
    Block own_loop = {*at};
    Block after(at + 1, block.end());
    for (const auto& [name, var] : results) {
      const Var cell{name, pointer_to(var.type.scalar)};
      allocations.push_back(make(Allocate{cell, {constant(int_type, 1)}, Memory::Scratch}));
      trial.scratch.emplace(name, cell);
      for (Block* part : {&before, &own_loop, &after}) *part = through_cell(*part, var, cell);
    }
    if (schedule_region(own_loop, trial).nests.empty()) continue;
    context.scratch = trial.scratch;
    return with_long_folds_in_scratch(concat({allocations, before, own_loop, after}), context);
  }
  return block;
}

}  // namespace heddle
