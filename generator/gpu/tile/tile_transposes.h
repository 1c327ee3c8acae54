// Coalescing through shared memory, where loads and stores are contiguous along different loops.
//
//   parallel c, r: out[c][r] = in[r][c]  =>  blocks c_first, r_first:
//                                              threads along c: tile[r][c] = in[r][c]
//                                              barrier
//                                              threads along r: out[c][r] = tile[r][c]
//
// Only loads that every iteration makes, of arrays that the kernel does not write, are moved.
// Where either loop is shorter than a tile, a second kernel takes its tile's shape from the
// launcher.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program tile_transposes(ir::Program program, const PassContext& context);

}  // namespace heddle
