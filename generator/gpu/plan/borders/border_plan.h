// Decides where a nest takes the plan that its interior earns.
#pragma once

#include <vector>

#include "generator/gpu/plan/borders/bordered_nest.h"
#include "generator/gpu/plan/candidate.h"

namespace heddle {

// Interiors in which more accesses are certain and regular, the better first. A tile of rows works
// its columns out once, so the first keeps their clamps and wraps, and no warp runs both bodies.
std::vector<BorderedNest> ways_to_border(const Nest& nest);

// Extends a candidate for the interior to the whole nest, if its plan suits that way.
bool join_border(Candidate& it, const BorderedNest& parts);

}  // namespace heddle
