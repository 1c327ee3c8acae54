// Keeps the cells that a loop's steps have in common in registers, and slides them along.
//
//   for k:                           unrolled p < 6: x_line[p + 1] = x[i + p]
//     unrolled c < 7:           =>   for k:
//       sum[c] += x[i + c + k]         unrolled p < 6: x_line[p] = x_line[p + 1]
//                                      x_line[6] = x[i + k + 6]
//                                      unrolled c < 7: sum[c] += x_line[c]
//
// A step then loads one cell of each line, however long. The loop must have a trip. A line's ends
// are loaded in every step, so the cells between exist.
#pragma once

#include "generator/gpu/plan/windows/lines.h"

namespace heddle {

ir::Block with_lines_sliding(ir::ForLoop loop, const ir::VarSet& changing, ir::Names& names,
                             const ir::Var& row = {});

// Runs the body for each `local` up to `count` in step, so that their windows slide together.
ir::Block in_step(const ir::Block& body, const ir::Var& local, const ir::Expr& count,
                  const ir::VarSet& changing, ir::Names& names);

}  // namespace heddle
