// How a plan spreads the traced loops over blocks, threads and registers, at given sizes.
#pragma once

#include <vector>

#include "generator/gpu/plan/cost/trace.h"
#include "ir/plan.h"

namespace heddle::cost {

// In iterations of one loop.
struct LoopSpread {
  double threads = 1;    // That share it,
  double lanes = 1;      // of which a warp has these,
  double lane_step = 1;  // this far apart.
  double at_once = 1;    // In a thread's registers.
  double a_thread = 1;   // In all.
  double a_block = 1;
};

struct Spread {
  std::vector<LoopSpread> loops;
  double blocks = 1;
  double threads = 1;  // In a block.
  // Of a block, that compute. A warp counts again each time that it goes over the tile.
  double working_warps = 1;
};

Spread spread_of(const Trace& trace, const ir::Kernel& kernel, const ir::Plan& plan,
                 const Sizes& sizes);

}  // namespace heddle::cost
