// Divides a serial function between the launcher and the device.
//
//   for t                         for t                                 (in the launcher)
//     for i: y[i] = x[i] + t  =>    if x and y are apart, or the same
//                                     kernel: parallel i: y[i] = x[i] + t
//                                   else
//                                     kernel: for i: y[i] = x[i] + t    (one thread)
//
// The launcher keeps what touches no memory, and the serial loops and branches around parallel
// nests. It never waits for the device, so statements that hand one another a value from memory go
// into one kernel together.
#pragma once

#include "generator/driver/pass.h"

namespace heddle {

ir::Program form_kernels(ir::Program program, const PassContext& context);

}  // namespace heddle
