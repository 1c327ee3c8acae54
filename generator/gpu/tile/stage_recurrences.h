// Lowers recurrences along rows or down columns, where a thread must take its steps in order.
//
//   parallel i                                  for each tile of steps
//     for j: y[i][j] = f(y[i][j - 1], x[i][j])    walkers: for j: y_1 = f(y_1, x_tile[i][j])
//                                          =>                     y_tile[i][j] = y_1
//                                                 movers:  store the last tile, load two ahead
//                                                 barrier
//
// Each row has a walker, which touches only registers and shared memory, so a step costs no more
// than its arithmetic. The block's other warps move the tiles, with neighbouring threads on
// neighbouring cells. Few rows go to many small blocks. The launcher keeps the kernel as it was for
// short walks and for arrays in place.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program stage_recurrences(ir::Program program, const PassContext& context);

}  // namespace heddle
