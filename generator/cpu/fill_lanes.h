// Readies each innermost loop for the host's vectorizer. One whose iterations are independent is
// marked so. Reductions that a compiler may not regroup get lanes of partial results:
//
//   for c < n: sum += x[c]    =>    for c in whole blocks: for lane: sum_lanes[lane] += x[c + lane]
//                                   sum += the sum of the lanes
//                                   for the rest of c: sum += x[c]
//
// In a contest each lane also keeps its winner's position, which decides ties as the C does. Lanes
// depend on the loop's bounds alone, never on alignment or on the vectors' width.
#pragma once

#include "generator/driver/pass.h"

namespace heddle {

ir::Program fill_lanes(ir::Program program, const PassContext& context);

}  // namespace heddle
