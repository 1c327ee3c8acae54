// Starts the loads of several steps of a thread's loop at once, where the vendor's compiler will
// not: a division, a root and most of libm have branches, which it moves no load across.
//
//   for i: sum += x[i * n + j] / s    =>    for first step 8:
//                                             unrolled k: x_ahead[k] = x[(first + k) * n + j]
//                                             unrolled k: sum += x_ahead[k] / s
//
// Steps past the end load the last step's cells again, and run nothing. Only cells that every step
// loads are taken, from arrays that the loop cannot change.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program load_ahead(ir::Program program, const PassContext& context);

}  // namespace heddle
