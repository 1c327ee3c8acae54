#include "generator/parallelize/place_region.h"

#include <vector>

#include <fmt/core.h>

#include "generator/analysis/data_flow.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/reductions/find_reductions.h"
#include "generator/parallelize/reductions/schedule_scan.h"
#include "generator/support/errors.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

Block slice_writing(const Stmt& loop, const VarSet& arrays) {
  return simplify(slice_for(
      {loop}, [&](const Stmt& store) { return arrays.contains(store.as<Store>()->array.name); }));
}

// Copies of a loop that each write arrays of their own, and read none that another writes, so that
// they can run one after another. Each repeats the scalar work that it needs.
std::vector<Block> independent_slices(const Stmt& loop) {
  const VarSet written = pointers_among(stored_arrays({loop}));

  std::vector<VarSet> groups;
  for (const auto& [name, array] : written) {
    VarSet group = used_vars(slice_writing(loop, {{name, array}}));
    std::erase_if(group, [&](const auto& entry) { return !written.contains(entry.first); });
    std::erase_if(groups, [&](const VarSet& other) {
      const bool joins = intersect(other, group);
      if (joins) group = united(group, other);
      return joins;
    });
    groups.push_back(std::move(group));
  }

  return mapped(groups, [&](const VarSet& group) { return slice_writing(loop, group); });
}

std::optional<Stmt> first_loop_in(const Block& region) {
  std::optional<Stmt> first;
  visit_stmts(region, [&](const Stmt& stmt) {
    if (!first && (stmt.as<ForLoop>() || stmt.as<While>())) first = stmt;
  });
  return first;
}

bool is_one_loop(const Block& region) { return region.size() == 1 && region.front().as<ForLoop>(); }

ParallelNests schedule_whole(const Block& region, ScheduleContext& context) {
  ParallelNests schedule = find_parallel_nests(region, context.is_reordered);
  // Atomics are right whether or not a promise is kept.
  const bool is_proved = schedule.promises.empty() || context.is_reordered;
  if ((!schedule.nests.empty() && is_proved) || !is_one_loop(region)) return schedule;
  const auto reductions = find_reductions(region.front(), context.pass.strict_fp, context.names);
  if (!reductions) return schedule;
  ParallelNests reduced = find_parallel_nests({reductions->loop});
  reduced.scattered_floats = reductions->scattered_floats;
  return reduced.nests.empty() ? schedule : reduced;
}

void say_what_is_assumed(const ParallelNests& schedule, Placement& placement) {
  for (const SourceLocation& loop : schedule.promises) {
    placement.messages.push_back(
        {Severity::Notice,
         loop,
         "this loop is run in parallel on the word of its pragma, without a proof",
         {},
         "promised-parallel"});
  }
  for (const auto& [name, array] : schedule.scattered_floats) {
    placement.caveats.push_back(
        {CaveatKind::UnorderedAtomics,
         fmt::format("Adds into {} with atomics, whose order, and so rounding, may vary.",
                     stem_of(name))});
  }
}

}  // namespace

ParallelNests schedule_region(const Block& region, ScheduleContext& context) {
  ParallelNests schedule = schedule_whole(region, context);
  if (!schedule.nests.empty() || !is_one_loop(region)) return schedule;
  const std::vector<Block> slices = independent_slices(region.front());
  if (slices.size() < 2) return {};
  schedule = {.is_sliced = true};
  for (const Block& slice : slices) {
    ParallelNests part = schedule_whole(slice, context);
    if (part.nests.empty()) return {};
    schedule.add(part);
  }
  return schedule;
}

Block in_order(const Block& region) {
  const Kernel kernel{.label = "in_order",
                      .summary = "The loops as written, for when the launcher's test fails.",
                      .body = region,
                      .is_last_resort = true};
  return {make(kernel, first_loop_in(region)->location())};
}

Block behind_guard(const LaunchGuard& guard, const Block& kernels, const Block& otherwise) {
  if (guard.conditions.empty()) return kernels;
  return concat(
      {{make(Comment{"Iterations that may share a cell must keep their order."})},
       guard.setup,
       {make(IfThenElse{all_of(guard.conditions), kernels, otherwise, BranchRole::Guard})}});
}

Block kernels_of(const Block& region, const ParallelNests& schedule, const LaunchGuard& guard) {
  const SourceLocation location = first_loop_in(region)->location();
  return mapped(schedule.nests, [&](const Nest& nest) {
    return if_it_has_work(nest, {.label = "kernel", .in_place = guard.in_place}, location);
  });
}

Placement place_guarded(const Block& region, const ParallelNests& schedule,
                        const LaunchGuard& guard) {
  Placement placement{
      .code = behind_guard(guard, kernels_of(region, schedule, guard), in_order(region)),
      .is_parallel = true,
      .region = region,
      .schedule = schedule};
  for (const Nest& nest : schedule.nests)
    placement.has_independent_work |= !contains_stmt<Reduce>(nest.body);
  say_what_is_assumed(schedule, placement);
  return placement;
}

std::optional<Placement> place_in_parallel(const Block& region, ScheduleContext& context) {
  const ParallelNests schedule = schedule_region(region, context);
  if (schedule.nests.empty()) {
    const auto scan = schedule_scan(region, context);
    if (!scan) return {};
    return place_guarded(region, scan->schedule, scan->guard);
  }
  const LaunchGuard guard = guard_for(region, schedule, context);
  return place_guarded(region, schedule, guard);
}

Placement place_on_one_thread(const Block& region) {
  Placement placement{{make(Kernel{"serial", "One thread, in the order written.", region},
                            region.front().location())}};
  if (const auto loop = first_loop_in(region)) {
    placement.messages.push_back(one_thread_warning(loop->location(), obstacles_in(region)));
  }
  return placement;
}

std::vector<Note> obstacles_in(const Block& region) {
  const Stmt loop = *first_loop_in(region);
  if (loop.as<While>())
    return {{loop.location(), "its iterations cannot be counted before it starts"}};
  if (auto verdict = judge_loop({loop}, loop); !verdict.is_parallel()) return verdict.obstacles;
  return {{loop.location(), "it depends on a value from memory, which the launcher cannot see"}};
}

}  // namespace heddle
