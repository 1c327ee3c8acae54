// Gives a thread the several iterations of outer loops that the plan puts in its registers, as for
// the rows and planes of a stencil. Stores that are routed through registers wait for the tile's
// end.
//
//   parallel i, j: y[i][j] = f(x[i - 1][j], x[i + 1][j])
//     =>  parallel i_tile, j:
//           if the tile is whole:
//             unrolled i: y_regs[i] = f(x[i - 1][j], x[i + 1][j])
//             unrolled i: y[i][j] = y_regs[i]
//           else: the body, for each i that is left
//
// With no store between them, the compiler merges the loads of one cell and starts all of them at
// once. Iterations are independent, so delaying a store matters only within its own; the plan sees
// to that.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program tile_registers(ir::Program program, const PassContext& context);

}  // namespace heddle
