// Coalescing through shared memory: each block stages its whole tile of a nest once.
//
//   parallel c, r: out[c][r] = in[r][c]  =>  blocks c_first, r_first:
//                                              threads along c: tile[r][c] = in[r][c]
//                                              threads along r: out[c][r] = tile[r][c]
//
// A tile may also hold a record for each point. Each thread then runs whole iterations in it, and
// the block copies the results out.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program stage_tiles(ir::Program program, const PassContext& context);

}  // namespace heddle
