// Divides a serial function between the launcher and the device.
//
//   for t                         for t                                 (in the launcher)
//     for i: y[i] = x[i] + t  =>    if x and y are apart, or the same
//                                     kernel: parallel i: y[i] = x[i] + t
//                                   else
//                                     kernel: for i: y[i] = x[i] + t    (one thread)
//
// The launcher keeps what touches no memory, and the serial loops and branches around parallel
// nests. A value from memory passes from kernel to kernel through scratch. The launcher waits for
// one only where that decides whether, or how often, a parallel nest runs.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program form_kernels(ir::Program program, const PassContext& context);

}  // namespace heddle
