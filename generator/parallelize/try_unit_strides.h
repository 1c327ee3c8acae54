// Gives a nest over views, whose strides are parameters, a variant for each loop that may be the
// finest. Where a stride is one, later passes see contiguous accesses, and so vectors or a
// transpose.
//
//   parallel r, c: y[r * s + c * t] = ..    =>    if t == 1:          parallel r, c: y[r * s + c]
//                                                 else if s == 1:     parallel c, r: y[r + c * t]
//                                                 else if |s| < |t|:  parallel c, r: y[r * s + c *
//                                                 t] else:               the nest as it was
//
// Only nests of elements get them, since a variant of any other takes pages.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program try_unit_strides(ir::Program program, const PassContext& context);

}  // namespace heddle
