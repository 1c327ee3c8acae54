#pragma once

#include <string>
#include <vector>

#include "generator/analysis/nest.h"
#include "generator/target/target.h"
#include "generator/target/tuning.h"

namespace heddle {

// The loads of a nest that are contiguous along another loop than its innermost, and the shared
// tile through which they pass.
struct TilePlan {
  std::vector<ir::Expr> loads;  // Empty where all accesses agree, or no tile is possible.
  size_t load_loop = 0;
  int along_stores = 0;  // The tile's extent in the innermost loop,
  int along_loads = 0;   // and in loops[load_loop].
  int shared_bytes = 0;  // Over the limit only by a tuning setting.
  std::string refusal;   // Why loads that disagree get no tile.
};

TilePlan plan_tiles(const Nest& nest, const Target& target, const Tuning& tuning = {});

}  // namespace heddle
