#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/nest.h"
#include "ir/plan.h"

namespace heddle {

// The part of a plan that gives one thread several rows and planes, which read the same cells.
struct StencilPlan {
  std::vector<int> tile;           // For each loop of the nest.
  std::vector<ir::Stream> stores;  // One for each cell that an iteration writes, in order.
  int registers = 0;               // If set, so many a thread hold all of a tile's loads at once.
};

std::optional<StencilPlan> plan_stencil(const Nest& nest);

}  // namespace heddle
