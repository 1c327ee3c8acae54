// Writes out the trips of each unrolled loop in the outlined kernels, with constants folded:
//
//   unrolled for u in 0 .. 2 {          let i_0 = row
//     let i = row + u * 16              regs[0] = a[i_0]
//     regs[u] = a[i]             =>     let i_1 = row + 16
//   }                                   regs[1] = a[i_1]
//
// A loop stays if its bounds are not constant, if a jump leaves its body, or if it allocates shared
// memory. This is no row of the pass table: the driver runs it last, on request.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program expand_unrolled(ir::Program program, const PassContext& context);

}  // namespace heddle
