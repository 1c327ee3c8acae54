// Recognises contractions.
//
//   parallel i, j: sum = 0; for p: sum += a[i][p] * b[p][j]; c[i][j] = sum
//     =>  parallel i, j: sum = 0; dot p, x = a[i][p], y = b[p][j]: sum = sum + x * y; c[i][j] = sum
//
// The body's one loop must update one variable from cells that each ignore i or j, and that the
// kernel does not write. The update may be any expression, since the order of p is kept.
#pragma once

#include "generator/driver/pass.h"

namespace heddle {

ir::Program find_dots(ir::Program program, const PassContext& context);

}  // namespace heddle
