#include "generator/parallelize/restate/place_restated.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "generator/analysis/integers/index_math.h"
#include "generator/parallelize/guards/device_values.h"
#include "generator/parallelize/place_region.h"
#include "generator/parallelize/restate/choose_cells.h"
#include "generator/parallelize/restate/delay_stores.h"
#include "generator/parallelize/restate/elect_stores.h"
#include "generator/parallelize/restate/fetch_sizes.h"
#include "generator/parallelize/restate/leap_recurrences.h"
#include "generator/parallelize/restate/privatize_arrays.h"
#include "generator/parallelize/restate/recompute_carried.h"
#include "generator/parallelize/restate/rehearse_scratch.h"
#include "generator/parallelize/restate/search_ahead.h"
#include "generator/parallelize/restate/snapshots.h"
#include "generator/parallelize/restate/specialize.h"
#include "generator/parallelize/restate/sum_offsets.h"
#include "generator/parallelize/restate/update_atomically.h"
#include "generator/target/thresholds/budgets.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// In which loops of the launcher a restatement is worth its launches.
enum class Steps : uint8_t { Any, OfFixedSize, None };

struct Way {
  std::optional<Restatement> (*restate)(const Block&, ScheduleContext&);
  bool suits_cpu = false;      // Others do more work, which takes a GPU's threads to repay.
  bool keeps_promise = false;  // The others mend a conflict, which shows a promise to be false.
  Steps steps = Steps::Any;
  int64_t strip_bytes = 0;  // If set, it takes as many iterations at once as have so much scratch.
  bool takes_snapshots = false;  // Such a loop is often run in place.
};

// The cheaper results come first.
constexpr auto ways = std::to_array<Way>({
    {.restate = choose_cells, .suits_cpu = true, .keeps_promise = true},
    {.restate = fetch_sizes, .suits_cpu = true, .keeps_promise = true},
    {.restate = unswitch, .suits_cpu = true, .keeps_promise = true},
    {.restate = assume_trips, .suits_cpu = true, .keeps_promise = true},
    {.restate = search_ahead, .steps = Steps::OfFixedSize},
    {.restate = recompute_carried, .suits_cpu = true, .takes_snapshots = true},
    {privatize_arrays},
    {.restate = delay_stores, .strip_bytes = thresholds::delayed_bytes},
    {.restate = sum_offsets, .steps = Steps::OfFixedSize},
    {.restate = update_atomically, .steps = Steps::OfFixedSize},
    {.restate = elect_stores,
     .steps = Steps::OfFixedSize,
     .strip_bytes = thresholds::election_bytes},
    {.restate = leap_recurrences, .steps = Steps::None, .takes_snapshots = true},
    {.restate = rehearse_scratch, .steps = Steps::OfFixedSize},
});

// A loop whose length changes from step to step, such as one along a sparse row, is often short.
bool suits(Steps steps, const Block& region, const VarSet& stepped) {
  if (steps != Steps::OfFixedSize) return steps == Steps::Any || stepped.empty();
  const VarSet outer = from_outside(stepped, region);
  return std::ranges::none_of(region, [&](const Stmt& stmt) {
    return std::ranges::any_of(operands_of(stmt), [&](const Expr& it) {
      return !it.type().is_float() && uses_any(it, outer);
    });
  });
}

// Whether only what is fetched anew in each step gives the loops their lengths.
bool fetches_each_length(const Restatement& it, const VarSet& stepped) {
  if (!it.waits || !intersect(free_vars(it.setup), stepped)) return false;
  const VarSet changing = united(declared_vars(it.setup), stepped);
  return std::ranges::none_of(it.code, [&](const Stmt& stmt) {
    return stmt.as<ForLoop>() &&
           united(changing, used_vars(trip_count(*stmt.as<ForLoop>()))).size() > changing.size();
  });
}

Block without_promise(const Block& region) {
  const ForLoop* loop = as_lone_loop(region);
  return loop && loop->binding == Binding::Promised
             ? Block{with_binding(region.front(), Binding::Serial)}
             : region;
}

int64_t lone_loops(const Placement& it) {
  return std::ranges::count(it.messages, "one-thread", &Diagnostic::code);
}

auto shortfall(const Placement& it) {
  const int64_t lone = lone_loops(it);
  return std::tuple(lone > 0 && !it.is_parallel, lone, it.serial_depth);
}

bool waits(const Placement& placement) {
  return std::ranges::count(placement.caveats, waiting_caveat()) > 0;
}

// A guard before the region could not name what such a pointer will hold.
bool changes_pointers(const Block& region) {
  return !pointers_among(computed_vars(region)).empty();
}

std::optional<Placement> placed(const Restatement& it, const Block& region,
                                const Placement& as_written, const PlaceAnew& place_anew,
                                ScheduleContext& context) {
  const std::vector<Expr> conditions = it.scratch.conditions();
  if (evaluate(all_of(conditions)) == 0) return {};
  ScheduleContext inner = context;
  inner.scratch.merge(declared_vars(it.scratch.allocations));
  inner.kept_apart = united(inner.kept_apart, it.kept_apart);
  ++inner.restatements;
  inner.restates_inner_loops &= it.waits;
  std::optional<Placement> placement = place_anew(it.code, inner);
  // A loop that is still on one thread would only have gained work.
  if (!placement || !placement->is_parallel || (as_lone_loop(region) && lone_loops(*placement) > 0))
    return {};
  if (it.needs_kernels && placement->serial_depth > 0) return {};
  // One wait before a loop beats one in each of its steps, or scratch that only it makes needless.
  const bool wins_ties =
      it.waits && !waits(*placement) && (waits(as_written) || as_written.is_restated);
  if (wins_ties ? is_better(as_written, *placement) : !is_better(*placement, as_written)) return {};

  context.names = inner.names;
  const LaunchGuard guard = guard_of_arrays(it.touched.empty() ? region : it.touched, it.kept_apart,
                                            conditions, it.may_stop_short, context);
  // A second restatement is not worth its text.
  const bool is_next_rung =
      as_written.is_parallel && (!as_written.is_restated || it.suits_few_sizes);
  const Block code = concat({it.scratch.allocations, placement->code});
  placement->code = concat(
      {it.setup, behind_guard(guard, code, is_next_rung ? as_written.code : in_order(region))});
  if (!guard.conditions.empty() && is_next_rung) append(placement->caveats, as_written.caveats);
  if (it.waits) placement->caveats.push_back(waiting_caveat());
  placement->is_restated = true;
  placement->region.clear();
  placement->schedule = {};
  std::erase_if(placement->messages, [&](const Diagnostic& message) {
    return it.proves_promises && message.code == "promised-parallel";
  });
  const auto loop = std::ranges::find_if(
      region, [](const Stmt& stmt) { return contains_stmt<ForLoop, While>({stmt}); });
  placement->messages.push_back({Severity::Remark, loop->location(), it.remark});
  return placement;
}

// Scratch then stays in the cache, and no size needs too much of it.
std::optional<Placement> placed_in_strips(const Way& way, const Stmt& stmt, Placement as_written,
                                          const PlaceAnew& place_anew, ScheduleContext& context) {
  const ForLoop& whole = *stmt.as<ForLoop>();
  const Var first = context.names.derived(whole.counter, "first", index_type);
  const Var trips = context.names.derived(whole.counter, "trips", index_type);
  ForLoop strip = whole;
  strip.begin = first;
  strip.end = Expr(first) + trips;
  const Block region = {make(strip, stmt.location())};
  const auto it = way.restate(region, context);
  if (!it) return {};
  as_written.is_restated = true;  // It is of the whole loop, and so no fallback for a strip.
  auto placement = placed(*it, region, as_written, place_anew, context);
  if (!placement) return {};

  const Expr bytes_a_trip = substitute(
      it->scratch.bytes(), {{first.name, whole.end - 1}, {trips.name, index_constant(1)}});
  const Var length = context.names.derived(whole.counter, "strip", index_type);
  const Var number = context.names.fresh("strip", index_type);
  const Expr one = index_constant(1);
  const Expr most = index_constant(way.strip_bytes) / maximum(collect_terms(bytes_a_trip), one);
  const Block body = concat({{make(Declare{first, whole.begin + Expr(number) * length}),
                              make(Declare{trips, minimum(length, whole.end - first)})},
                             placement->code});
  placement->code = {
      make(Declare{length, simplify(maximum(most, one))}),
      make(ForLoop{number, index_constant(0), tiles_in(trip_count(whole), length), body})};
  return placement;
}

std::optional<Placement> placed(const Way& way, const Block& region, const Placement& as_written,
                                const VarSet& stepped, const PlaceAnew& place_anew,
                                ScheduleContext& context) {
  const auto it = way.restate(region, context);
  if (!it || fetches_each_length(*it, stepped)) return {};
  const ForLoop* loop = as_lone_loop(region);
  if (way.strip_bytes > 0 && !it->scratch.allocations.empty() &&
      !contains_expr<Load>(loop->begin + loop->end))
    return placed_in_strips(way, region.front(), as_written, place_anew, context);
  const Snapshots copies = way.takes_snapshots ? with_snapshots(region, context) : Snapshots();
  const auto of_copies = copies.setup.empty() ? std::nullopt : way.restate(copies.region, context);
  if (!of_copies) return placed(*it, region, as_written, place_anew, context);
  auto placement = placed(*of_copies, copies.region, as_written, place_anew, context);
  if (placement) placement->code = concat({copies.setup, placement->code});
  return placement;
}

}  // namespace

bool falls_short(const Placement& placement) { return is_better({}, placement); }

bool is_better(const Placement& one, const Placement& other) {
  return shortfall(one) < shortfall(other);
}

std::optional<Placement> place_restated(const Block& region, const Placement& as_written,
                                        const VarSet& stepped, const PlaceAnew& place_anew,
                                        ScheduleContext& context) {
  if (!falls_short(as_written) || context.is_reordered ||
      context.restatements == thresholds::most_restatements)
    return {};
  for (const Way& way : ways) {
    if (changes_pointers(region) && way.restate != choose_cells) break;
    if ((!way.suits_cpu && context.pass.target.warp_lanes == 1) ||
        !suits(way.steps, region, stepped))
      continue;
    ScheduleContext trial = context;
    auto placement = placed(way, way.keeps_promise ? region : without_promise(region), as_written,
                            stepped, place_anew, trial);
    if (!placement) continue;
    context.names = trial.names;
    return placement;
  }
  return {};
}

}  // namespace heddle
