// Shared tiles for the loads of a nest that are contiguous along another loop than its innermost.
// Only loads that every iteration makes, of arrays that the nest does not write, get one.
#pragma once

#include "generator/gpu/plan/candidate.h"

namespace heddle {

// Where either loop is shorter than a tile, a second candidate takes its shape from the launcher.
Offer offer_transposes(const Nest& nest, const KernelSite& site);

}  // namespace heddle
