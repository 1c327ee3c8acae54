#pragma once

#include <vector>

#include "generator/gpu/plan/candidate.h"

namespace heddle {

// Gives one thread several rows and planes, which read the same cells.
Offer offer_stencils(const Nest& nest, const KernelSite& site);

// A stream through registers for each cell that an iteration writes, in order, if all can wait
// until the thread's tile is computed. Otherwise none.
std::vector<ir::Stream> delayed_stores(const Nest& nest);

}  // namespace heddle
