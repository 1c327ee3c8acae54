// Signed sums that were regrouped may overflow where the C's did not, so they are done unsigned.
//
//   s = s + (a - b)     <=>     s = i32(u32(s) + u32(a - b))
#pragma once

#include "ir/uses.h"

namespace heddle {

// `holders` are the variables and arrays that hold such sums.
ir::Block with_wrapping_sums(const ir::Block& block, const ir::VarSet& holders);

// The way back, for steps that compare or regroup sums again. Adds to `holders`.
ir::Block without_wrapping_sums(const ir::Block& block, ir::VarSet& holders);

}  // namespace heddle
