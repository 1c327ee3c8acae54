// Makes one comparison of the two that keep a value in a range. The vendors' compilers do that only
// where they know that the range is not empty. It gains a padded convolution 13% on an H200.
//
//   y + dy >= 0 && y + dy < height   =>   in_range(y + dy, height)
#pragma once

#include "ir/uses.h"

namespace heddle {

// For the conditions of the selects in `value`. A range's length may use none of `moving`.
ir::Expr with_range_tests(const ir::Expr& value, const ir::VarSet& moving);

}  // namespace heddle
