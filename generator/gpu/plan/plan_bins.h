// Gives bins in shared memory to each array that a team's sweep adds into with atomics. Bins that
// are few have a copy for each bank. Where the subscript's range is unknown or too wide, only the
// first cells have bins.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program plan_bins(ir::Program program, const PassContext& context);

}  // namespace heddle
