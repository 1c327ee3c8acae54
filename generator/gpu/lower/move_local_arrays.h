// Moves large local arrays to scratch memory, and launches only as many blocks at once as that
// holds.
//
//     kernel<<<grid, block>>>: float t[8192], u[8192]; .. t[i] ..
//     =>  for first_block in steps of what fits:
//           kernel<<<slice, block>>>: .. t[i * threads + thread] ..
//
// A driver reserves a kernel's local memory for every thread that the card can hold, and keeps it:
// 26 GB for three arrays of 32 KiB on an H100. Slices are legal because blocks never wait for one
// another. A cooperative grid, whose blocks do, works with any number of them, and gets fewer.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program move_local_arrays(ir::Program program, const PassContext& context);

}  // namespace heddle
