// Passes an array to a kernel once for each way in which one loop moves through it.
//
//     kernel(a):       for j: .. a[j * n + i + 1] - a[t * n + i]
//     =>  kernel(a, a_2):  for j: .. a[j * n + i + 1] - a_2[t * n + i]
//
// Given one pointer, nvcc (12.6 to 13.1 at least) may work one such address out from the other, and
// get the sign of the constant between them wrong. It cannot relate two parameters.
//
// Legal because both names get the same argument, and are `restrict` only if they are
// read-only. It comes last, since the analyses take different names for different arrays.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program separate_strides(ir::Program program, const PassContext& context);

}  // namespace heddle
