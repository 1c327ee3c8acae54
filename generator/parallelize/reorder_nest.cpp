#include "generator/parallelize/reorder_nest.h"

#include <algorithm>
#include <climits>

#include "generator/analysis/earliest_order.h"
#include "generator/analysis/nest.h"
#include "generator/parallelize/place_region.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// How many loops deep its serial steps are. Any loop on one thread counts as too many.
int serial_depth_of(const std::optional<Placement>& placement) {
  const bool has_lone_thread =
      !placement || std::ranges::count(placement->messages, "one-thread", &Diagnostic::code) > 0;
  return has_lone_thread ? INT_MAX : placement->serial_depth;
}

}  // namespace

std::optional<Placement> place_reordered(const Stmt& loop,
                                         const std::optional<Placement>& as_written,
                                         const PlaceApart& place_apart, ScheduleContext& context) {
  // Without lanes to fill, the written order is kinder to the caches.
  const Target& target = context.pass.target;
  // A launch for every few iterations costs more than it gains.
  const auto is_shallow = [&](const Block& it) {
    return long_loop_depth(it, target.warp_lanes) < 2;
  };
  if (target.warp_lanes == 1 || is_shallow({loop})) return {};
  const int to_beat = serial_depth_of(as_written);
  for (const Grain grain : {Grain::Fine, Grain::Coarse, Grain::Pivots}) {
    // One level of steps can only be beaten by none.
    if (to_beat == 1 && grain != Grain::Coarse) continue;
    const auto model = model_of(loop, grain);
    const auto reordered =
        model ? in_earliest_order(*model, to_beat == 1, context.names) : std::nullopt;
    if (!reordered || is_shallow(*reordered)) continue;
    std::optional<Placement> placement = place_apart(*reordered);
    if (serial_depth_of(placement) >= to_beat || !placement->has_independent_work) continue;

    const ParallelNests proof{.proofs = {{{loop}, loop, model->assumptions}}, .is_sliced = true};
    const LaunchGuard guard = guard_for({loop}, proof, context);
    if (guard.asks_allocations) return {};
    placement->code = behind_guard(guard, placement->code, in_order({loop}));
    placement->region.clear();
    // These promises were proved.
    std::erase_if(placement->messages,
                  [](const Diagnostic& it) { return it.code == "promised-parallel"; });
    placement->messages.push_back(
        {Severity::Remark,
         loop.location(),
         "the iterations of this nest are reordered, to run as early as they can",
         {},
         reordered_code});
    return placement;
  }
  return {};
}

}  // namespace heddle
