#pragma once

#include "generator/gpu/plan/candidate.h"

namespace heddle {

// Gives one thread several rows and planes, which read the same cells.
Offer offer_stencils(const Nest& nest, const KernelSite& site);

}  // namespace heddle
