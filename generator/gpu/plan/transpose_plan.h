// Shared tiles for the loads of a nest that are contiguous along another loop than its innermost.
// Only loads that every iteration makes, of arrays that the nest does not write, get one.
#pragma once

#include "generator/gpu/plan/candidate.h"

namespace heddle {

// Narrow cells, records and short loops get turned_lines() instead.
Offer offer_transposes(const Nest& nest, const KernelSite& site);

}  // namespace heddle
