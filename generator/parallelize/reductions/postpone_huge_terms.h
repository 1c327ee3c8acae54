// Keeps a scatter-add of floats from overflowing where the C does not. Only terms near the end of
// the range can do that, so one thread adds those, in order, if there are any.
//
//   parallel i: atomic_add(&y[to[i]], x[i])  =>  parallel i: atomic_add(.., x[i] unless it is huge)
//                                                if one was: for i: add x[i] if it is huge
//
// If the kernel overwrites its terms, a kernel before it looks for huge ones, and they go first.
// If they can be had neither before nor after it, it runs on one thread.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program postpone_huge_terms(ir::Program program, const PassContext& context);

}  // namespace heddle
