#include "generator/parallelize/reductions/schedule_scan.h"

#include <algorithm>

#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/reductions/mark_scans.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// The value that `before` leaves in the count, if the launcher knows it.
Expr start_of(const Var& count, const Block& before, const Block& region) {
  const auto declaration = std::ranges::find_if(
      before, [&](const Stmt& it) { return it.as<Declare>() && it.as<Declare>()->var == count; });
  if (declaration == before.end() || assigned_vars(before).contains(count.name)) return {};
  const Expr& start = declaration->as<Declare>()->value;
  return start && Domain(region).is_parameter(start) ? start : Expr();
}

// For the guard: the region, with each counted store spread over all the cells that it may reach.
Block reach_of(const Block& region, const Block& before, const ForLoop& scan) {
  std::vector<CountedStore> spread;
  ForLoop everywhere{scan.counter, scan.begin, scan.end};
  for (const CountedStore& store : counted_stores(scan)) {
    const Expr start = start_of(store.count, before, region);
    if (!start || !Domain(region).is_parameter(store.offset)) continue;
    if (store.count.type == unsigned_type && constant_value(start) != 0) continue;  // It may wrap.
    const Expr cell = store.offset + cast(index_type, start) + (scan.counter - scan.begin);
    everywhere.body.push_back(
        make(Store{store.array, {cell}, constant(store.array.type.element(), 0)}));
    spread.push_back(store);
  }
  Block reach;
  for (const Stmt& stmt : region)
    append(reach, stmt.as<ForLoop>() ? without_stores({stmt}, spread) : Block{stmt});
  reach.push_back(make(everywhere));
  return reach;
}

}  // namespace

std::optional<ScheduledScan> schedule_scan(const Block& region, ScheduleContext& context) {
  const auto loop = std::ranges::find_if(region, may_be_scan);
  if (loop == region.end()) return {};
  Block body(region.begin(), loop);
  const Block after(loop + 1, region.end());
  if (contains_stmt<ForLoop, While>(body) || contains_stmt<ForLoop, While>(after)) return {};

  ScheduleContext trial = context;
  FramedLoop framed = carry_cells(*loop, trial.names);
  const VarSet fixed = carry_fixed_cells(framed, context.scratch, trial.names);
  const auto code = as_scan(framed, context.pass.strict_fp);
  if (!code) return {};
  append(body, *code);
  append(body, after);
  if (!can_split({{}, body})) return {};

  // find-sweeps judges working in place, but no longer sees a fixed cell's accesses in the loop.
  const bool hides_accesses = std::ranges::any_of(
      fixed, [&](const auto& entry) { return !context.scratch.contains(entry.first); });
  const ParallelNests schedule{.nests = {{{}, body}}, .is_sliced = hides_accesses};
  const auto at = std::ranges::find_if(body, as_sweep);
  const ForLoop& scan = *as_sweep(*at);
  const LaunchGuard guard = guard_for(reach_of(region, {body.begin(), at}, scan), schedule, trial);
  context.names = trial.names;
  return ScheduledScan{schedule, guard};
}

}  // namespace heddle
