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

#include <cstddef>
#include <utility>
#include <vector>

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// The cells that `middle` would be in the steps from `first` to `last` after this one.
struct Line {
  ir::Load middle;
  ir::Expr first, last;
  std::vector<std::pair<ir::Expr, Polynomial>> loads;  // Each with its own number of steps.

  int64_t cells() const;
};

// The kernel's arrays that must not slide: those that change, and those of its own, whose loads
// may be skipped unseen.
ir::VarSet unsteady_arrays(const KernelSite& site);

// Of a loop whose inner loops are written out. No array that is `changing` has one. Each iteration
// of the inner loop over `row`, if that is set, has lines of its own.
std::vector<Line> lines_in(const ir::ForLoop& loop, const ir::VarSet& changing,
                           const ir::Var& row = {});

ir::Block with_lines_sliding(ir::ForLoop loop, const ir::VarSet& changing, ir::Names& names,
                             const ir::Var& row = {});

// Runs the body for each `local` up to `count` in step, so that their windows slide together.
ir::Block in_step(const ir::Block& body, const ir::Var& local, const ir::Expr& count,
                  const ir::VarSet& changing, ir::Names& names);

// Whether iterations of that loop of the nest can, with inner loops whose bounds the launcher
// knows.
bool can_run_in_step(const Nest& nest, size_t axis);

}  // namespace heddle
