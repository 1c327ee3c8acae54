// Lowers a scan: its team walks along it, and each thread takes one vector or cell of each step.
//
//   team i: reduce add s, x[i]   =>   for each step: own = the sum over the thread's vector
//           y[i] = s                    sums = running_sum(own); here = s + sums.before
//                                       for the thread's vector: here += x[i]; y[i] = here
//                                       s += sums.total
//
// A step in which a partial result of floats leaves the range works out its starts in order.
#pragma once

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

ir::Block walk_scan(const ir::ForLoop& scan, KernelSite& site);

}  // namespace heddle
