// Where arrays whose reach depends on data lie in one allocation with others, has the device find
// out whether they overlap. The launcher enqueues both outcomes, and so never waits.
//
//   if apart(allocation_of(x), y): kernel   =>   if not so: kernel: the span of x that is in use
//   else: in_order                                          in order, unless that is apart from y
//                                                kernel, unless the loops have run in order
//
// The last line is a branch on device memory, which gate-kernels moves into the kernels.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program measure_reach(ir::Program program, const PassContext& context);

}  // namespace heddle
