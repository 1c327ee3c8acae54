// Tells conditions on a function's sizes that people can meet from those that only a degenerate
// call could, by trying sizes. The same conditions always get the same answer.
#pragma once

#include <vector>

#include "generator/analysis/integers/domain.h"

namespace heddle {

// False if none of the sizes that it tries, all of some length, reaches `place` and meets them all.
bool useful_sizes_meet(const std::vector<ir::Expr>& conditions, const Domain& place);

}  // namespace heddle
