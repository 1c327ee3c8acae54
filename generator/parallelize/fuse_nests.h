// Gives neighbouring nests that use the same arrays one kernel.
//
//   kernel: parallel i: t[i] = f(x[i])        if x, t and y are apart
//   kernel: parallel i: y[i] = g(t[i])   =>     kernel: parallel i: t[i] = f(x[i]); y[i] = g(t[i])
//                                             else
//                                               the two kernels, each behind its own guard
//
// Every loop that the nests come to share must be proved parallel over all of them. Then all
// accesses to a cell fall in one iteration, where they keep their order. The proof says nothing of
// a cell that is reduced into, so only one nest may mention its array.
#pragma once

#include <vector>

#include "generator/parallelize/guards/launch_guard.h"
#include "generator/parallelize/nests/placement.h"

namespace heddle {

// Joins the placements of a block's statements, which are all that can use the scratch that they
// allocate.
Placement fuse_nests(const std::vector<Placement>& sequence, ScheduleContext& context);

}  // namespace heddle
