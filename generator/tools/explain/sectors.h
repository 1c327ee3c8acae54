#pragma once

#include "generator/tools/explain/report.h"

namespace heddle::explain {

// How many sectors a warp touches, wherever the array starts. Lanes whose distance is a run-time
// pitch are counted as if they shared none, which gives only the most.
Sectors sectors_of(const LaneAccess& access, const LaneModel& model);

}  // namespace heddle::explain
