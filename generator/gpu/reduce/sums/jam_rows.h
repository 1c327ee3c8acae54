// Has each thread of a team run the rows that the plan puts in its registers in step.
//
//   parallel r:                     for this thread's j:
//     team j: reduce add s, f(r, x[j])     unrolled row: s[row] += f(first + row, x[j])
//     y[r] = s                 =>   unrolled row: y[first + row] = across_team(s[row])
//
// Nothing is stored before the sweep ends, so the compiler loads a cell that the rows share once.
// Rows past the last stand for that one, and their results are dropped.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program jam_rows(ir::Program program, const PassContext& context);

}  // namespace heddle
