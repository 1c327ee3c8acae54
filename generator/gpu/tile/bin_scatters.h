// Gives each block its own bins, in shared memory, for an array that it adds into with atomics.
//
//   atomic_add(&counts[v], 1)  =>  clear the bins
//                                  atomic_add(&bins[v][lane], 1)
//                                  each bin that changed: atomic_add(&counts[bin], its sum)
//
// Bins that are few have a copy for each bank. Where the subscript's range is unknown or too wide,
// the first cells have bins and the rest are added to directly, a vector at a time where
// they are neighbours.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program bin_scatters(ir::Program program, const PassContext& context);

}  // namespace heddle
