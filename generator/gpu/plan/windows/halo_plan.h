#pragma once

#include "generator/gpu/plan/candidate.h"

namespace heddle {

// A shared tile with a halo, where the window along the innermost loop is long or of run-time
// length. The tile has room for windows up to a fixed size, which the launcher tests.
Offer offer_halos(const Nest& nest, const KernelSite& site);

}  // namespace heddle
