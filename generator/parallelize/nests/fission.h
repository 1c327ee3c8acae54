#pragma once

#include <vector>

#include "ir/stmt.h"

namespace heddle {

// Copies of a loop that each write arrays of their own, and read none that another writes, so that
// they can run one after another. Each repeats the scalar work that it needs.
std::vector<ir::Block> independent_slices(const ir::Stmt& loop);

}  // namespace heddle
