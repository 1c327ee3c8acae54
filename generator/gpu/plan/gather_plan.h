#pragma once

#include "generator/gpu/plan/candidate.h"

namespace heddle {

// Gives a thread one column of several rows, where loads are scattered along the row, as in a
// resampler. A warp's loads then lie as close as they can, those of all rows are in flight
// together, and what only the column decides is worked out once.
Offer offer_gathers(const Nest& nest, const KernelSite& site);

}  // namespace heddle
