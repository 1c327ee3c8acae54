#include "generator/parallelize/place_region.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/sweeps.h"
#include "generator/normalize/write_out.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/reductions/find_reductions.h"
#include "generator/parallelize/reductions/schedule_scan.h"
#include "generator/support/errors.h"
#include "generator/target/thresholds/elements.h"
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
  for (const Stmt& stmt : region) {
    if (const auto* loop = stmt.as<While>(); loop && loop->is_remainder) continue;
    if (const auto* loop = stmt.as<ForLoop>(); loop && loop->binding == Binding::Seldom) continue;
    if (stmt.as<ForLoop>() || stmt.as<While>()) return stmt;
    for (const Block* body : bodies_of(stmt)) {
      if (auto inner = first_loop_in(*body)) return inner;
    }
  }
  return {};
}

bool is_one_loop(const Block& region) { return region.size() == 1 && region.front().as<ForLoop>(); }

// Counts the stores through pointers, and gives up once they are too many.
Block with_stores_written_out(const Block& block, size_t& stores, Names& names) {
  const auto inside = [&](const Block& it) { return with_stores_written_out(it, stores, names); };
  Block code;
  for (const Stmt& stmt : block) {
    const bool counts = writes_memory({stmt}) && stores <= thresholds::most_expanded_statements;
    if (counts && stmt.as<Store>()) ++stores;
    const auto* loop = counts ? stmt.as<ForLoop>() : nullptr;
    const auto copies = loop ? written_out(*loop, names) : std::nullopt;
    append(code, copies ? inside(*copies) : Block{map_bodies(stmt, inside)});
  }
  return code;
}

// Whether it gives a few cells a thread each, and their sums cannot be cut into parts later.
bool is_too_narrow(const Nest& nest) {
  for (size_t at = 0; at < nest.loops.size(); ++at) {
    const auto trips = most_trips(nest.loops, at, nest.to_block());
    if (!trips || !trips->as_constant()) return false;
  }
  const auto is_skipped = [](const Access& it) { return it.is_write && it.is_conditional; };
  return !nest.is_rectangular() || std::ranges::any_of(accesses_in(nest.body), is_skipped);
}

// A loop whose short inner loops update a few cells, as one with a reduction for each.
std::optional<ParallelNests> with_cells_reduced(const Stmt& loop, ScheduleContext& context) {
  Names names = context.names;
  size_t stores = 0;
  const Stmt flat =
      map_bodies(loop, [&](const Block& it) { return with_stores_written_out(it, stores, names); });
  if (stores > thresholds::most_expanded_statements ||
      stmts_in<ForLoop>({flat}).size() == stmts_in<ForLoop>({loop}).size())
    return {};
  const auto reductions = find_reductions(flat, context.pass.strict_fp, names);
  if (!reductions || !contains_stmt<Reduce>({reductions->loop})) return {};
  ParallelNests reduced = find_parallel_nests({reductions->loop});
  if (reduced.nests.empty()) return {};
  reduced.scattered_floats = reductions->scattered_floats;
  context.names = names;
  return reduced;
}

ParallelNests schedule_as_written(const Block& region, ScheduleContext& context) {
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

ParallelNests schedule_whole(const Block& region, ScheduleContext& context) {
  ParallelNests schedule = schedule_as_written(region, context);
  if (!is_one_loop(region) || !std::ranges::all_of(schedule.nests, is_too_narrow)) return schedule;
  return with_cells_reduced(region.front(), context).value_or(schedule);
}

std::vector<Expr> assumptions_of(const ParallelNests& schedule) {
  std::vector<Expr> all;
  for (const ParallelProof& proof : schedule.proofs) {
    for (const Expr& it : proof.assumptions) append_once(all, it);
  }
  return all;
}

// A pitch that is shorter than its rows is a mistake where they are stored, but ordinary where they
// are added to, as in the overlapping windows of a transposed convolution.
std::optional<ParallelNests> with_rows_overlapping(const Block& region,
                                                   const ParallelNests& schedule,
                                                   ScheduleContext& context) {
  const std::vector<Expr> assumed = assumptions_of(schedule);
  if (assumed.empty() || !is_one_loop(region) || context.is_reordered ||
      context.pass.target.warp_lanes == 1)
    return {};
  const std::vector<Access> accesses = accesses_in(region);
  VarSet overlapping = pointers_among(stored_arrays(region));
  std::erase_if(overlapping, [&](const auto& entry) {
    const std::vector<Access> own = accesses_to(entry.second, accesses);
    const auto shape = own.empty() ? std::nullopt : shape_of(own);
    return !shape || std::ranges::none_of(shape->assumptions, [&](const Expr& it) {
      return std::ranges::count(assumed, it) > 0;
    });
  });
  Names names = context.names;
  const auto reductions =
      find_reductions(region.front(), context.pass.strict_fp, names, overlapping);
  if (!reductions) return {};
  ParallelNests reduced = find_parallel_nests({reductions->loop});
  if (reduced.nests.empty() || assumptions_of(reduced).size() >= assumed.size()) return {};
  reduced.scattered_floats = reductions->scattered_floats;
  context.names = names;
  return reduced;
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
  return {make(kernel, first_loop_in(region).value_or(region.front()).location())};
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
  Placement placement = place_guarded(region, schedule, guard);
  if (const auto reduced = with_rows_overlapping(region, schedule, context)) {
    Placement next = place_guarded(region, *reduced, guard_for(region, *reduced, context));
    next.code = edit_stmts<Kernel>(next.code, [](Kernel& it) {
      if (!it.is_last_resort) it.label = "overlapping_rows";
    });
    placement.code = behind_guard(guard, kernels_of(region, schedule, guard), next.code);
    for (Caveat it : next.caveats) {
      it.text.insert(it.text.size() - 1, ", if its rows overlap");
      placement.caveats.push_back(it);
    }
  }
  return placement;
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
  const Stmt loop = first_loop_in(region).value_or(region.front());
  if (loop.as<While>())
    return {{loop.location(), "its iterations cannot be counted before it starts"}};
  if (auto verdict = judge_loop({loop}, loop); !verdict.is_parallel()) return verdict.obstacles;
  return {{loop.location(), "it depends on a value from memory, which the launcher cannot see"}};
}

}  // namespace heddle
