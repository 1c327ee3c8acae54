// Names the start of a row that a kernel indexes again and again, and then a long column.
//
//     y[i * n + j] = x[(i - 1) * n + j]         const float* x_up = &x[(i - 1) * n];  ..
//         + x[i * n + j] + x[(i + 1) * n + j]   =>  y[i * n + j] = x_up[j] + x_mid[j] + x_down[j]
//
// A name is declared right before a statement that is certain to work its value out, so nothing is
// formed that was not, and no register is held for longer. It is part of printing, since analyses
// take different names for different arrays.
#pragma once

#include "ir/program.h"

namespace heddle {

ir::Function with_named_rows(ir::Function kernel);

}  // namespace heddle
