// Joins the one-thread kernels around a reduction of whole arrays to it, so that a small one takes
// one launch and no scratch memory.
//
//   scratch s; kernel: s[0] = 0               if n > 0: kernel: s = 0
//   if n > 0: kernel: team i: reduce ..  =>                     team i: reduce ..
//   kernel: out[0] = s[0]                                       out[0] = s
//                                             else: kernel: out[0] = 0
//
// No guard covers the three together, so the first may touch only scratch, which overlaps nothing.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program join_serial_kernels(ir::Program program, const PassContext& context);

}  // namespace heddle
