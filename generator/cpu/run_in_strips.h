// Moves the innermost parallel loop inside the serial ones, a strip of its iterations at a time.
//
//   parallel c                        for each strip of c
//     sum = 0                           parallel c: sum[c] = 0
//     for r: sum += x[r][c]     =>      for r: parallel c: sum[c] += x[r][c]
//     y[c] = sum                        parallel c: y[c] = sum[c]
//
// The serial loops take the same trips in every iteration of c, and each iteration keeps its own
// order, so no sum is regrouped. A variable that outlives one of the new loops becomes an array.
#pragma once

#include "generator/analysis/nest.h"
#include "generator/support/pass.h"

namespace heddle {

// Whether the nest can run in strips, and its inner loops then walk memory no worse.
bool is_better_in_strips(const Nest& nest);

ir::Program run_in_strips(ir::Program program, const PassContext& context);

}  // namespace heddle
