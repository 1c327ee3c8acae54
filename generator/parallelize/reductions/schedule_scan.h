// Schedules a region whose only loop is a scan, as a nest with no parallel loop.
#pragma once

#include <optional>

#include "generator/parallelize/guards/launch_guard.h"

namespace heddle {

struct ScheduledScan {
  ParallelNests schedule;
  // Where stores go to a running count, the guard covers a cell for every iteration.
  LaunchGuard guard;
};

std::optional<ScheduledScan> schedule_scan(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
