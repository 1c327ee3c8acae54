#pragma once

#include <vector>

#include "generator/analysis/accesses.h"
#include "generator/analysis/nest.h"

namespace heddle {

// How many neighbouring rows and planes one thread computes, where they read the same cells.
struct StencilPlan {
  std::vector<int> tile;       // For each loop of the nest. Empty where nothing is shared.
  std::vector<Access> stores;  // One for each cell that an iteration writes, in order.
  int registers = 0;           // If set, so many a thread hold all of a tile's loads at once.
};

StencilPlan plan_stencil(const Nest& nest);

}  // namespace heddle
