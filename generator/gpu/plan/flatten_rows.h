// Gives a nest a second kernel for short rows, which walks several loops as one.
//
//   parallel r < m, c < n: y[r * n + c] = b[c]
//     =>  if n is small and m * n < 2^32: parallel cell < m * n: c = cell % n; y[cell] = b[c]
//         else: as before
//
// Accesses that run on from row to row follow the new counter, and so still move as vectors. The
// rest get their counters back by division, in 32 bits since the launcher has found that safe.
// The loops must have fixed bounds, and the launcher has already found them non-empty.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program flatten_rows(ir::Program program, const PassContext& context);

}  // namespace heddle
