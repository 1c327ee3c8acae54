// Lowers sweeps that are too short for a team. A block copies whole rows into shared tiles with
// neighbouring threads on neighbouring cells, each thread runs one row there in the C's order, and
// the block copies the results out. An odd pitch keeps the threads on different banks.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program stage_rows(ir::Program program, const PassContext& context);

}  // namespace heddle
