// Values that come from device memory, and that one statement of the launcher hands to another.
#pragma once

#include <optional>

#include "generator/parallelize/guards/launch_guard.h"

namespace heddle {

struct InScratch {
  ir::Block allocations;
  ir::Block code;
};

// Moves the block's own variables and arrays that hold such values into scratch memory, so that its
// statements can become kernels of their own. Nothing if an array cannot live there.
std::optional<InScratch> keep_in_scratch(const ir::Block& block, ScheduleContext& context);

// A loop or branch whose header reads memory, with the launcher fetching those cells instead.
ir::Block with_fetched_header(const ir::Stmt& stmt, ir::Names& names);

// A While that also ends once the device has failed, since fetches then give nothing but zeros.
ir::Stmt stopping_on_failure(const ir::Stmt& loop);

}  // namespace heddle
