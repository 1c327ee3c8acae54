#include "generator/parallelize/restate/place_restated.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "generator/parallelize/guards/device_values.h"
#include "generator/parallelize/place_region.h"
#include "generator/parallelize/restate/choose_cells.h"
#include "generator/parallelize/restate/delay_stores.h"
#include "generator/parallelize/restate/elect_stores.h"
#include "generator/parallelize/restate/fetch_sizes.h"
#include "generator/parallelize/restate/leap_recurrences.h"
#include "generator/parallelize/restate/privatize_arrays.h"
#include "generator/parallelize/restate/recompute_carried.h"
#include "generator/parallelize/restate/search_ahead.h"
#include "generator/parallelize/restate/specialize.h"
#include "generator/parallelize/restate/sum_offsets.h"
#include "generator/parallelize/restate/update_atomically.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct Way {
  std::optional<Restatement> (*restate)(const Block&, ScheduleContext&);
  bool suits_cpu = false;   // Others do more work, which takes a GPU's threads to repay.
  bool suits_steps = true;  // It takes few launches, and so may stand in a loop of them.
};

// The cheaper results come first.
constexpr auto ways = std::to_array<Way>({
    {choose_cells, true},
    {fetch_sizes, true},
    {unswitch, true},
    {assume_trips, true},
    {search_ahead},
    {recompute_carried, true},
    {privatize_arrays},
    {delay_stores},
    {sum_offsets},
    {update_atomically},
    {elect_stores},
    {.restate = leap_recurrences, .suits_steps = false},
});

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
  std::optional<Placement> placement = place_anew(it.code, inner);
  // A loop that is still on one thread would only have gained work.
  if (!placement || !placement->is_parallel || (as_lone_loop(region) && lone_loops(*placement) > 0))
    return {};
  // One wait before a loop beats one in each of its steps, or scratch that only it makes needless.
  const bool wins_ties =
      it.waits && !waits(*placement) && (waits(as_written) || as_written.is_restated);
  if (wins_ties ? is_better(as_written, *placement) : !is_better(*placement, as_written)) return {};

  context.names = inner.names;
  const LaunchGuard guard = guard_of_arrays(it.touched.empty() ? region : it.touched, it.kept_apart,
                                            conditions, it.may_stop_short, context);
  // A second restatement is not worth its text.
  const bool is_next_rung = as_written.is_parallel && !as_written.is_restated;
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

}  // namespace

bool falls_short(const Placement& placement) { return is_better({}, placement); }

bool is_better(const Placement& one, const Placement& other) {
  return shortfall(one) < shortfall(other);
}

std::optional<Placement> place_restated(const Block& region, const Placement& as_written,
                                        bool is_repeated, const PlaceAnew& place_anew,
                                        ScheduleContext& context) {
  if (!falls_short(as_written) || context.is_reordered ||
      context.restatements == thresholds::most_restatements)
    return {};
  for (const Way& way : ways) {
    if ((!way.suits_cpu && context.pass.target.warp_lanes == 1) ||
        (is_repeated && !way.suits_steps))
      continue;
    if (changes_pointers(region) && way.restate != choose_cells) break;
    ScheduleContext trial = context;
    const auto restatement = way.restate(region, trial);
    auto placement =
        restatement ? placed(*restatement, region, as_written, place_anew, trial) : std::nullopt;
    if (!placement) continue;
    context.names = trial.names;
    return placement;
  }
  return {};
}

}  // namespace heddle
