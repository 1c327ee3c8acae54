// Gives the reductions of a loop lanes of partial results, which a compiler may then vectorize.
//
//   for c < n: sum += x[c]    =>    for c in whole blocks: for lane: sum_lanes[lane] += x[c + lane]
//                                   sum += the sum of the lanes
//                                   for the rest of c: sum += x[c]
//
// Lanes depend on the loop's bounds alone, never on alignment or on the vectors' width. A selection
// decides ties as the C does: by the place of each lane's winner or, where only the sign of a zero
// is at stake, by running again in order when a zero wins.
#pragma once

#include <optional>

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// The iterations of the loop `stmt` share only variables that they Reduce into, with no operation
// that restarts at a NaN. Nothing if the loop is known to be too short.
std::optional<ir::Block> reduce_in_lanes(const ir::Stmt& stmt, KernelSite& site);

}  // namespace heddle
