// Recognises contractions.
//
//   parallel i, j: sum = 0; for p: sum += a[i][p] * b[p][j]; c[i][j] = sum
//     =>  parallel i, j: sum = 0; dot p, x = a[i][p], y = b[p][j]: sum = sum + x * y; c[i][j] = sum
//
// The body's loops must update one variable from values that each ignore i or j, and that the
// kernel does not write. The update may be any expression, since the order of p is kept. Several
// loops in one role become one. A test around the update, or a triangular bound, becomes zero terms
// or a mask. Of several products, all but the last leave their results in scratch memory.
#pragma once

#include "generator/analysis/nest.h"
#include "generator/support/pass.h"
#include "ir/names.h"

namespace heddle {

// Whether the nest, whose accumulators are variables, consists of contractions.
bool holds_dots(const Nest& nest, ir::Names names);

ir::Program find_dots(ir::Program program, const PassContext& context);

// The same, with `pays` as the launcher's test that the nest around a Dot is large enough. By
// default it needs two rows and two columns.
using DotTest = ir::Expr (*)(const Nest&);
ir::Program find_dots_where(ir::Program program, const PassContext& context, DotTest pays);

}  // namespace heddle
