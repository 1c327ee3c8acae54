// Lines: the cells that a loop's steps have in common, which can slide through registers.
#pragma once

#include <cstddef>
#include <cstdint>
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

// Whether iterations of that loop of the nest can run in step, with inner loops whose bounds the
// launcher knows.
bool can_run_in_step(const Nest& nest, size_t axis);

}  // namespace heddle
