// Gives a team several rows where they share the operands of a sweep: in loops over all pairs, and
// in products with narrow or blocked weights.
//
//   parallel r: for b: .. w[r][b][i] * x[b][i] ..
//     =>  if the arrays are aligned and the rows many: a team takes 8 rows, and each thread some b
//         else: the kernel as it was
//
// The sweep's inner loops stay with one thread, in the C's order.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program plan_row_groups(ir::Program program, const PassContext& context);

}  // namespace heddle
