// Puts one region, a run of statements that hands no variable to the code around it, on the device.
#pragma once

#include <optional>

#include "generator/schedule/launch_guard.h"
#include "generator/schedule/placement.h"

namespace heddle {

// As parallel kernels behind a guard. Tries the loops as they are, then with reductions, then in
// slices. Nothing if none of those is parallel.
std::optional<Placement> place_in_parallel(const ir::Block& region, ScheduleContext& context);

// With a warning, if the region holds a loop.
Placement place_on_one_thread(const ir::Block& region, ScheduleContext& context);

// Why the first loop of `region` is not given to threads.
std::vector<Note> obstacles_in(const ir::Block& region, ScheduleContext context);

}  // namespace heddle
