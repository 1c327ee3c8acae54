// Gives the variable of a subscript or a bound one value where it is adjusted under conditions, so
// that its range can be worked out.
//
//   y = r + d; if y < 0: y = 0; a[y]    =>    y = r + d; y2 = y < 0 ? 0 : y; a[y2]
//
// The variable must be set only by such statements, in the block that declares it, from no load.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program select_values(ir::Program program, const PassContext& context);

}  // namespace heddle
