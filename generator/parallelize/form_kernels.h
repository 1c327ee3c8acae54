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
//
// A nest takes the first of these that works:
//   1. Its parallel loops are brought outermost, by interchange, fusion and distribution.
//   2. The same, with updates of shared cells as reductions, and scatter-adds as atomics.
//   3. It is sliced by the arrays that it writes, and each slice takes 1 or 2.
//   4. It is a scan.
//   5. Its outer loop stays in the launcher, around the nests inside.
//   6. It is reordered, if that leaves fewer serial loops than 5.
//   7. It runs on one thread, with a warning.
// Before it settles for 5, or for two serial loops inside a thread, it tries split_nest.h. Where
// 5, 6 or 7 is all that it has, it tries restate/place_restated.h.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program form_kernels(ir::Program program, const PassContext& context);

}  // namespace heddle
