// Gives a kernel whose threads each walk a recurrence its variants with shared tiles. Few rows go
// to many small blocks, and many to tall tiles. The launcher keeps the kernel as it was for short
// walks, for arrays in place, and for so many columns that they hide their own latency.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program plan_walks(ir::Program program, const PassContext& context);

}  // namespace heddle
