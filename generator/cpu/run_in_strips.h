// Moves the innermost parallel loop inside the serial ones, a strip of its iterations at a time.
//
//   parallel c: for r: sum += x[r][c]   =>   for each strip: for r: parallel c: sum[c] += x[r][c]
//
// jam.h says why that is legal.
#pragma once

#include "generator/analysis/nest.h"
#include "generator/support/pass.h"

namespace heddle {

// Whether the nest can run in strips, and its inner loops then walk memory no worse.
bool is_better_in_strips(const Nest& nest);

ir::Program run_in_strips(ir::Program program, const PassContext& context);

}  // namespace heddle
