// Shows bound() what confines a subscript that depends on data: masks, remainders, clamps, tests.
//
//   k = ids[i]; if k >= m: k = m - 1; .. x[k]    =>    x[any >= m ? m - 1 : any]
//
// Each value from data becomes a counter, whose limits are all that its form tells.
#pragma once

#include <vector>

#include "generator/analysis/accesses.h"

namespace heddle {

// The region's accesses to `array`, fit only to be bounded. With `by_type`, a value of up to 16
// bits is also confined by its type, which often allows more cells than the array has.
std::vector<Access> accesses_by_form(const ir::Var& array, const ir::Block& region, bool by_type);

}  // namespace heddle
