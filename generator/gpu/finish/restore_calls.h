// Turns the inlined copies of a pure function back into calls, once every decision is made.
//
//   t = x[i] - a; if t < 0: t = 0; y[i] = t * t + z[i]    =>    y[i] = f_calls::ramp(a, x[i]) +
//   z[i]
//
// Legal because the call takes the place only of a value that has the function's own operations,
// on values that its arguments still have. Where a pass has changed those operations, or a
// subscript needs the value, the code stays as it is. The compiler inlines the calls again.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

// Of the launcher's `callees`, whose names must differ, it keeps those that are now called.
ir::Program restore_calls(ir::Program lowered, const PassContext& context);

}  // namespace heddle
