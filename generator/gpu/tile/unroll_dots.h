// FMA dot unrolling: gives each block a tile of the result, and each thread a table of
// accumulators.
//
//   parallel i, j:                 blocks j_first, i_first:
//     sum = 0                        sums[u][v] = 0
//     dot p: sum += a * b    =>      for each whole tile of p: copy a and b to shared memory, then
//     c[i][j] = sum                    for each p: load a_regs and b_regs; update every sums[u][v]
//                                    for the p left over: the same, with a shorter tile
//                                    c[i][j] = sums[u][v], inside the edges
//
// Each accumulator sees its terms once each and in the C's order, so no term is padded, but for
// the zeros that fill a last word of integers.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program unroll_dots(ir::Program program, const PassContext& context);

}  // namespace heddle
