// Keeps in a variable what one iteration stores and the next one loads.
//
//   for i in 1..n: y[i] = y[i - 1] + x[i]   =>   y_last = y[0]
//                                                for i in 1..n: y_last += x[i]; y[i] = y_last
//
// The array has one store in the loop, which every iteration reaches. Other arrays that the loop
// writes do not overlap it.
#pragma once

#include "ir/names.h"
#include "ir/uses.h"

namespace heddle {

// A loop, and the code that it needs around it.
struct FramedLoop {
  ir::Block before;
  ir::ForLoop loop;
  ir::Block after;
  ir::SourceLocation location;
};

// A first iteration that the body singles out, as in `i > 0 ? y[i - 1] : 0`, goes before the loop.
FramedLoop with_special_first_peeled(const ir::Stmt& stmt);

// Does that too.
FramedLoop carry_cells(const ir::Stmt& loop, ir::Names& names);

// Likewise for arrays of which the loop touches one cell. That is stored after it, so each
// iteration must store it unless it is `scratch`. Returns those arrays.
ir::VarSet carry_fixed_cells(FramedLoop& framed, const ir::VarSet& scratch, ir::Names& names);

}  // namespace heddle
