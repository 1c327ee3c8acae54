// Writes out the short loops inside a thread, where that uncovers vectors or a stencil.
//
//   parallel p: for c < 2: y[2p + c] = x[c * n + p]  =>  parallel p: y[2p] = x[p]
//                                                                    y[2p + 1] = x[n + p]
//
// The loops must have constant bounds and run to their end. The copies keep their order.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program expand_short_loops(ir::Program program, const PassContext& context);

}  // namespace heddle
