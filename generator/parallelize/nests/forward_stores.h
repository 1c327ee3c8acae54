// Keeps the cells through which fused loops talk in variables.
//
//   t[i] = a[i] * 2                 t_value = a[i] * 2
//   t[i] = t[i] + 1         =>      t_value = t_value + 1
//   y[i] = t[i]                     y[i] = t_value
//                                   t[i] = t_value          (unless t is a temporary)
//
// The iteration must be sure to store to the cell, and each of its accesses to the array must be to
// that cell or plainly to another. No other name reaches the cell after the first store: the guard
// keeps written arrays apart, and same_pointers.h has the rule for inputs.
#pragma once

#include "ir/names.h"
#include "ir/uses.h"

namespace heddle {

// `body` is what the innermost parallel loop runs. Nothing outside it reads `temporaries`.
ir::Block forward_stores(ir::Block body, const ir::VarSet& temporaries, ir::Names& names);

}  // namespace heddle
