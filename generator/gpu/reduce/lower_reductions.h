// Lowers a kernel with Reduce statements to two, which combine in a fixed order. It gets the
// reductions that find-sweeps declines, such as a maximum that a NaN may restart in place.
//
//   parallel i: reduce add s[0], x[i]  =>  each thread: its own sum of every (blocks x threads)th i
//                                          each block: a tree of those in shared memory, to scratch
//                                          then one block: a tree of the blocks' sums, into s[0]
//
// The grid depends only on the loops' extents, so the same arguments give the same bits.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program lower_reductions(ir::Program program, const PassContext& context);

}  // namespace heddle
