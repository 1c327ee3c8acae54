// Puts one region, a run of statements that hands no variable to the code around it, on the device.
#pragma once

#include <optional>

#include "generator/parallelize/guards/launch_guard.h"
#include "generator/parallelize/nests/placement.h"

namespace heddle {

// Tries the loops as they are, then with reductions, then in slices. No nests if none is parallel.
ParallelNests schedule_region(const ir::Block& region, ScheduleContext& context);

ir::Block behind_guard(const LaunchGuard& guard, const ir::Block& kernels,
                       const ir::Block& otherwise);

ir::Block kernels_of(const ir::Block& region, const ParallelNests& schedule,
                     const LaunchGuard& guard);

// The kernel of last resort for a guard that fails.
ir::Block in_order(const ir::Block& region);

// The schedule's kernels where the guard holds, and the region in order where it does not.
Placement place_guarded(const ir::Block& region, const ParallelNests& schedule,
                        const LaunchGuard& guard);

// As parallel kernels behind a guard. Nothing if there is no schedule, or no guard for it.
std::optional<Placement> place_in_parallel(const ir::Block& region, ScheduleContext& context);

// With a warning, if the region holds a loop.
Placement place_on_one_thread(const ir::Block& region);

// Why the first loop of `region` is not given to threads.
std::vector<Note> obstacles_in(const ir::Block& region);

}  // namespace heddle
