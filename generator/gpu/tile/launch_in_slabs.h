// Binds a rectangular nest to the grid with one iteration a thread, and no loop in the kernel.
//
//   parallel i < m, j < n: ..  =>  for (i_slab = 0; i_slab < m; i_slab += the tallest grid)
//                                    kernel: i = i_slab + this thread's y; j = this thread's x
//                                            if i < m && j < n: ..
//
// Out of a loop that strides over y or z, the compiler would hoist every address of a large body
// into registers. So the launcher loops instead, which it almost always does once.
#pragma once

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// The nest has two loops or more.
ir::Block launch_in_slabs(const Nest& nest, KernelSite& site);

}  // namespace heddle
