// Spreads a sweep of any length: the threads of a team stride along it, in vectors where its plan
// has them. In a scan each thread takes one vector or cell of each step, in the C's order.
//
//   team i: reduce add s, x[i]   =>   for each step: own = the sum over the thread's vector
//           y[i] = s                    sums = along_team(own); here = s + sums.before
//                                       for the thread's vector: here += x[i]; y[i] = here
//                                       s += sums.total
//
// A step in which a partial result of floats leaves the range works out its starts in order.
#pragma once

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

ir::Block walk_sweep(const ir::ForLoop& sweep, KernelSite& site);

}  // namespace heddle
