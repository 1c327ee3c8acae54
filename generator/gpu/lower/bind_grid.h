// Turns loops that are bound to the grid into index arithmetic, and works out the launch's shape.
//
//   threads_y r < m: threads_x c < n: ..  =>  for (r = this thread's y; r < m; r += the height)
//                                               c = this thread's x; ..
//
// The y and z axes are short, so threads stride along them. Where a thread holds a tile of rows,
// the launcher loops instead, almost always once. Loops over blocks all share x, which is long, so
// that a kernel with barriers needs no loop around them.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program bind_grid(ir::Program program, const PassContext& context);

}  // namespace heddle
