// Lowers sweeps that fit a team's registers. Each thread takes the same few iterations of every
// sweep, so a cell is loaded once, and only its last value is stored.
//
//   team c: reduce add s, x[c]  =>  unrolled k: x_held[k] = x[first + k * stride]
//   team c: y[c] = x[c] / s         unrolled k: own += x_held[k];  s += team_sum(own)
//                                   unrolled k: y[first + k * stride] = x_held[k] / s
//
// A loop leaves at its first cell past the row's end. A test around each cell would cost registers.
// In a long row only the last warp needs even that, so the others have loops of their own.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program hold_rows(ir::Program program, const PassContext& context);

}  // namespace heddle
