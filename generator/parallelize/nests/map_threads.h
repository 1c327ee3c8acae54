// Coalescing by thread mapping: makes the parallel loop with the most contiguous traffic the
// innermost, which neighbouring threads will share, and turns it round if it runs backwards.
//
//   parallel c: parallel r: y[r * n + c] = 0    =>    parallel r: parallel c: y[r * n + c] = 0
//
// Parallel loops may run in any order, so only their bounds limit the choice. A loop too short to
// fill a warp goes inside the thread, and so does one over the fields of interleaved data.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program map_threads(ir::Program program, const PassContext& context);

}  // namespace heddle
