// A loop that touches no memory would run in the launcher. This moves the results of one that
// threads can share, such as an integral, to scratch, and so the loop to the device.
#pragma once

#include "generator/parallelize/guards/launch_guard.h"

namespace heddle {

// Not where they steer loops or subscripts, since the launcher would have to wait for them.
ir::Block with_long_folds_in_scratch(const ir::Block& block, ScheduleContext& context);

}  // namespace heddle
