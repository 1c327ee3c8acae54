// Passes loads that cross the stores through a tile, so that both walk along cache lines.
//
//   parallel c, r: out[c][r] = in[r][c]   =>   for each tile of c and r
//                                                for r, c: tile[r][c] = in[r][c]
//                                                for c, r: out[c][r] = tile[r][c]
//
// Every iteration makes the load, and none stores to its array. The tile's padded rows fall in
// different cache sets whatever the arrays' pitches.
#pragma once

#include <optional>

#include "generator/analysis/nest.h"
#include "generator/support/pass.h"

namespace heddle {

// The parallel loop along which some loads run that the innermost strides across.
std::optional<size_t> crossing_loop(const Nest& nest);

ir::Program block_transposes(ir::Program program, const PassContext& context);

}  // namespace heddle
