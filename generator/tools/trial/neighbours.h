// Settings near those that a function's kernels have, as their plans show them.
#pragma once

#include <vector>

#include "generator/target/target.h"
#include "generator/target/tuning.h"
#include "ir/program.h"

namespace heddle {

using Kernels = std::vector<ir::Function>;
using Tunings = std::vector<Tuning>;

// The planners whose candidates lost, and a thread for each row in place of a team.
Tunings other_plans(const Kernels& kernels);

// Other shares of the loops for a block, a team and a thread.
Tunings other_shapes(const Kernels& kernels, const Target& target);

// What can be varied once the shape is settled: threads, parts, and a pipeline's depth and stages.
Tunings other_details(const Kernels& kernels, const Target& target);

}  // namespace heddle
