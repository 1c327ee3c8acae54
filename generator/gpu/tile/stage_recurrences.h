// Lowers recurrences along rows or down columns, where a thread must take its steps in order.
//
//   parallel i                                  for each tile of steps
//     for j: y[i][j] = f(y[i][j - 1], x[i][j])    movers:  fill x_tile
//                                          =>     walkers: for j: y_1 = f(y_1, x_tile[i][j])
//                                                                 y_tile[i][j] = y_1
//                                                 movers:  store y_tile
//
// Each row has a walker, which touches only registers and shared memory, so a step costs no more
// than its arithmetic. The block's other warps move the tiles, and once pipelined do so meanwhile.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program stage_recurrences(ir::Program program, const PassContext& context);

}  // namespace heddle
