// Shared tiles for the loads of a nest that are contiguous along another loop than its innermost.
// Only loads that every iteration makes, of arrays that the nest does not write, get one.
#pragma once

#include <string>
#include <vector>

#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/plan.h"

namespace heddle {

struct TransposePlan {
  std::vector<ir::Stream> streams;  // Empty where all accesses agree, or no tile is possible.
  int load_axis = 0;
  int along_stores = 0;  // The tile's extent in the innermost loop,
  int along_loads = 0;   // and along `load_axis`.
  int threads = 0;
  std::string refusal;     // Why loads that disagree get no tile.
  std::string impossible;  // The limit that the tuning settings break.
};

TransposePlan plan_transposes(const Nest& nest, const PassContext& context);

// The site's kernel with that plan. Where either loop is shorter than a tile, a second kernel takes
// its tile's shape from the launcher.
ir::Block with_transposing_tiles(const TransposePlan& tiles, const KernelSite& site);

}  // namespace heddle
