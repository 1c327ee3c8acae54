// Keeps the plan's stages of shared tiles in flight, so that copies overlap the work on earlier
// tiles. The tiles get a dimension for the stage, and a variable turns through them.
//
//   for t < n:          fill(0); fill(1); stage = 0
//     fill(t)           for t <= n:
//     work(t)      =>     drain(t - 1); fill(t + 2), both in the stage last worked on
//     drain(t)            work(t); next stage
//
// A fill reads no tile, and a drain writes none and has each thread take the cells that it would
// fill. They may share nothing with the work but the tiles. Where the work's steps each begin by
// loading registers from the tiles, each loads those of the next instead, across the turn too. That
// is worth four points of cuBLAS's speed.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program pipeline_copies(ir::Program program, const PassContext& context);

}  // namespace heddle
