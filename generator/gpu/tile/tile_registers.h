// Gives a thread the several iterations that the plan puts in its registers, as for the rows and
// planes of a stencil. Stores that are routed through registers wait for the tile's end.
//
//   parallel i, j: y[i][j] = f(x[i - 1][j], x[i + 1][j])
//     =>  parallel thread:
//           if it has a tile:
//             unrolled i: y_regs[i] = f(x[i - 1][j], x[i + 1][j])
//             unrolled i: y[i][j] = y_regs[i]
//           else: the body, for one iteration that no tile has
//
// Tiles are whole, and lie in the nest's interior. Threads are numbered plane by plane, the tiles
// first, so that short rows fill their warps and few warps run both bodies.
//
// With no store between them, the compiler merges the loads of one cell and starts all of them at
// once. Iterations are independent, so delaying a store matters only within its own; the plan sees
// to that.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program tile_registers(ir::Program program, const PassContext& context);

}  // namespace heddle
