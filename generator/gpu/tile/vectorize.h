// Misaligned vectorization: splits the innermost loop at the alignment of one stored array.
//
//   parallel i < n: y[i] = x[i]  =>  threads thread:
//                                      part = split<4>(n, y, x)
//                                      if thread < part.edges: the body, for one i at either end
//                                      if thread < part.vectors: load; the body in 4 lanes; store
//
// The split is made at run time, row by row. An array with another shift reads the two aligned
// vectors that cover its cells, and the split keeps those inside the cells that the loop reads.
// Head and remainder share one section, so the warp that has them waits for memory once more, not
// twice. Interleaved fields, and neighbours along the loop, share their vectors. Where the C may
// skip a store, a mask records the cells that it made, and only those are written.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program vectorize(ir::Program program, const PassContext& context);

}  // namespace heddle
