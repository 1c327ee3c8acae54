// Coalescing through shared memory: each block stages its whole tile of a nest once.
//
//   parallel c, r: out[c][r] = in[r][c]  =>  blocks c_first, r_first:
//                                              threads along c: tile[r][c] = in[r][c]
//                                              threads along r: out[c][r] = tile[r][c]
//
// A tile may also span a short inner loop. Each thread then runs whole rows in it, in the C's
// order, and the block copies the results out.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program stage_tiles(ir::Program program, const PassContext& context);

}  // namespace heddle
