// Makes a variable of each cell of a small local array of extents, strides or indices, so that the
// subscripts which it leads to can be analysed.
//
//   at[0] = i; at[1] = j; let k = 0              let at_0 = i; let at_1 = j; let k = 0
//   for d in 0 .. 2 { k = k * n + at[d] }   =>   k = k * n + at_0; k = k * n + at_1
//
// Outside all loops, a subscript that is not constant becomes a choice among the cells.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program split_arrays(ir::Program program, const PassContext& context);

}  // namespace heddle
