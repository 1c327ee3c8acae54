#pragma once

#include <vector>

#include "generator/analysis/nest.h"
#include "generator/parallelize/guards/launch_guard.h"

namespace heddle {

// Whether `fused` would run worse than `parts` do: with a parallel loop less, with no Dot, with
// scattered accesses, or with inner loops that threads can no longer share.
//
// A parallel loop along a row may become one of several passes over that row, since those are
// shared by a team and can keep the row on the chip.
bool loses_by_fusion(const std::vector<Nest>& parts, const Nest& fused,
                     const ScheduleContext& context);

}  // namespace heddle
