// Turns each While whose trips can be counted beforehand into a ForLoop of index_type and step 1.
//
//   i = 0                            for i in 0L .. i64(n) { body }
//   while i < n { body }       =>    i = max(0, n)
//   next { i = i + 1 }
//
//   i = n                            for i_trip in 0L .. (i64(n) + 1L) / 2L {
//   while i > 0 { body }       =>      let i = n - i_trip * 2; body
//   next { i = i - 2 }               }
//
// Legal when one statement moves the counter, by a constant, in every iteration; the condition
// compares it with bounds that the loop cannot change; nothing leaves the loop early; and the
// counter cannot wrap around (see trip_count.h). The user's variable is an exact cast of the new
// counter (see index_math.h). For a step that is not constant, see strided_loops.h.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program count_loops(ir::Program program, const PassContext& context);

}  // namespace heddle
