// Keeps a cell that a thread updates in a loop in a variable instead.
//
//   c[i] *= beta                      sum = c[i] * beta
//   for p: c[i] += a[i][p]      =>    for p: sum += a[i][p]
//                                     c[i] = sum
//
// The thread must touch no other cell of the array, and must be sure to store to this one. Where
// only the loop stores to it, the launch, or else the load and the store, depend on the loop
// running.
#pragma once

#include "generator/driver/pass.h"

namespace heddle {

ir::Program promote_accumulators(ir::Program program, const PassContext& context);

}  // namespace heddle
