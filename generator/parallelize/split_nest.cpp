#include "generator/parallelize/split_nest.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/analysis/store_order.h"
#include "generator/parallelize/fusion_cost.h"
#include "generator/parallelize/nests/cell_variables.h"
#include "generator/parallelize/nests/expand_temporaries.h"
#include "generator/parallelize/nests/promote_accumulators.h"
#include "generator/parallelize/place_region.h"
#include "generator/parallelize/reductions/shared_operands.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

int serial_depth_of(const ParallelNests& schedule) {
  int depth = 0;
  for (const Nest& nest : schedule.nests)
    depth = std::max(depth, long_loop_depth(nest.body, thresholds::unsplit_trips));
  return depth;
}

struct Part {
  StoreGroup stores;
  Block code;
  ParallelNests schedule;
};

Part part_for(const Block& nest, const StoreGroup& stores, ScheduleContext& context) {
  const Block code = with_only(nest, stores);
  return {stores, code, schedule_region(code, context)};
}

// Variables that a loop works out for the code after it.
VarSet loop_results(const Block& block) {
  VarSet results;
  visit_stmts(block, [&](const Stmt& stmt) {
    if (stmt.as<ForLoop>()) results.merge(from_outside(assigned_vars({stmt}), {stmt}));
  });
  return results;
}

// Parts that would repeat a loop's work belong together, as do those that lose nothing by it.
bool is_better_joined(const Part& earlier, const Part& later, const Part& joined,
                      const ScheduleContext& context) {
  ParallelNests apart = earlier.schedule;
  apart.add(later.schedule);
  if (joined.schedule.nests.size() != 1) return false;
  if (serial_depth_of(joined.schedule) > serial_depth_of(apart)) return false;
  return intersect(loop_results(earlier.code), loop_results(later.code)) ||
         !loses_by_fusion(apart.nests, joined.schedule.nests.front(), context);
}

struct Split {
  Expansion expansion;
  ParallelNests schedule{.is_sliced = true, .has_whole_slices = true};
  Names names;
};

// Nothing unless every part is parallel, with fewer than `to_beat` serial loops.
std::optional<Split> split(const Expansion& expansion, int to_beat, ScheduleContext context) {
  const auto order = order_stores(expansion.nest);
  if (!order || (order->groups.size() < 2 && expansion.scratch.allocations.empty())) return {};
  std::vector<Part> alone;
  for (const StoreGroup& stores : order->groups) {
    alone.push_back(part_for(expansion.nest, stores, context));
    const ParallelNests& schedule = alone.back().schedule;
    if (schedule.nests.empty() || serial_depth_of(schedule) >= to_beat) return {};
  }

  std::vector<Part> parts;
  for (Part& next : alone) {
    if (!parts.empty()) {
      StoreGroup both = parts.back().stores;
      both.insert(next.stores.begin(), next.stores.end());
      Part joined = part_for(expansion.nest, both, context);
      if (is_better_joined(parts.back(), next, joined, context)) {
        parts.back() = std::move(joined);
        continue;
      }
    }
    parts.push_back(std::move(next));
  }

  Split found{expansion};
  found.schedule.proofs.push_back({expansion.nest, expansion.nest.front(), order->assumptions});
  const auto add_copies = [&](const Block& copies) {
    return std::ranges::all_of(copies, [&](const Stmt& copy) {
      const ParallelNests nests = find_parallel_nests({copy});
      found.schedule.add(nests);
      return !nests.nests.empty();
    });
  };
  if (!add_copies(expansion.first_values)) return {};
  for (const Part& part : parts) found.schedule.add(part.schedule);
  if (!add_copies(expansion.last_values)) return {};
  found.names = context.names;
  return found;
}

// Tries the stores as they are, then with temporaries expanded, then with updated cells among
// those.
std::optional<Split> shallowest_split(const Stmt& loop, int to_beat,
                                      const ScheduleContext& context) {
  std::optional<Split> best = split({.nest = {loop}}, to_beat, context);
  for (const bool holds_cells : {false, true}) {
    if (best) to_beat = serial_depth_of(best->schedule);
    if (best && to_beat <= 1) break;
    ScheduleContext trial = context;
    CellVariables held{{loop}};
    if (holds_cells) {
      held = with_cells_in_variables({loop}, {.place = Domain({loop}), .has_guard = true},
                                     trial.names);
      if (held.arrays.empty() || held.block.size() != 1) break;
    }
    Expansion expansion = expand_temporaries(held.block, thresholds::unsplit_trips, trial.names);
    for (const Expr& it : held.assumed) expansion.scratch.require(it);
    const auto fails = [](const Expr& condition) { return evaluate(condition) == 0; };
    if (expansion.scratch.allocations.empty() ||
        std::ranges::any_of(expansion.scratch.conditions(), fails))
      continue;
    auto better = split(expansion, to_beat, trial);
    if (!better) continue;
    best = std::move(better);
    best->schedule.has_whole_slices = !holds_cells;
  }
  return best;
}

// Threads share such a sum with its blocks inside, which saves their way through scratch.
bool sums_blocks(const Placement& placement, const ScheduleContext& context) {
  if (placement.schedule.nests.size() != 1) return false;
  Nest nest = placement.schedule.nests.front();
  Names names = context.names;
  nest.body = accumulators_of(nest, {}, names).block;
  const auto found = find_shared_operands(nest, context.pass.strict_fp, names);
  return found && found->has_own_cells;
}

bool works_in_place(const Placement& placement) {
  return contains_stmt<Kernel>(placement.code,
                               [](const Kernel& it) { return !it.in_place.empty(); });
}

}  // namespace

std::optional<Placement> place_split(const Stmt& loop, const std::optional<Placement>& parallel,
                                     const std::function<std::optional<Placement>()>& place_whole,
                                     ScheduleContext& context) {
  // Without lanes to fill, the written order is kinder to the caches.
  if (context.pass.target.warp_lanes == 1 || context.is_reordered) return {};
  const int to_beat = parallel ? serial_depth_of(parallel->schedule)
                               : long_loop_depth({loop}, thresholds::unsplit_trips);
  // Threads can share one serial loop.
  if (to_beat < (parallel ? 2 : 1) || (parallel && sums_blocks(*parallel, context))) return {};
  const auto found = shallowest_split(loop, to_beat, context);
  if (!found) return {};
  // A loop in the launcher may leave more work for threads than one parallel loop has.
  const auto is_narrow = [](const Nest& it) {
    return it.loops.size() < 2 && long_loop_depth(it.body, thresholds::unsplit_trips) > 1;
  };
  if (!parallel && std::ranges::any_of(found->schedule.nests, is_narrow)) return {};

  ScheduleContext trial = context;
  trial.names = found->names;
  LaunchGuard guard = guard_for({loop}, found->schedule, trial);
  context.names = trial.names;
  const Expansion& expansion = found->expansion;
  for (const Expr& condition : expansion.scratch.conditions())
    append_once(guard.conditions, condition);

  Placement placement = place_guarded({loop}, found->schedule, guard);
  const bool needs_whole =
      !expansion.scratch.conditions().empty() || (parallel && works_in_place(*parallel));
  const auto whole = needs_whole ? place_whole() : std::nullopt;
  const Block kernels =
      concat({expansion.scratch.allocations, kernels_of({loop}, found->schedule, guard)});
  placement.code = behind_guard(guard, kernels, whole ? whole->code : in_order({loop}));
  if (whole) append(placement.caveats, whole->caveats);
  placement.schedule = {};
  placement.region.clear();
  placement.messages.push_back(
      {Severity::Remark, loop.location(),
       fmt::format("the nest is split into {} by its stores", found->schedule.nests.size())});
  return placement;
}

}  // namespace heddle
