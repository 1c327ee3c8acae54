// Marks the loops in a kernel that a team of threads could share, and picks those that it should.
//
//   sum = 0; for c: sum += a[r][c]    =>    sum = 0; team c: reduce add sum, a[r][c]
#pragma once

#include <cstdint>
#include <vector>

#include "generator/analysis/nest.h"
#include "ir/names.h"

namespace heddle {

// A sweep if the iterations, with no assumption, share only variables that they reduce into.
ir::Stmt sweep_or_loop(const ir::Stmt& loop, bool strict_fp, ir::Names& names,
                       const std::vector<ir::ForLoop>& around = {});

// Marks each such loop that is long enough to share.
ir::Block mark_sweeps(const ir::Block& body, bool strict_fp, ir::Names& names,
                      const std::vector<ir::ForLoop>& around = {});

struct SweepChoice {
  ir::Block body;
  int64_t scattered_bytes = 0;
  bool has_serial_work = false;  // A long loop outside the sweeps, which every thread would repeat.
};

// Threads will share the innermost sweeps. So this unmarks inner ones where an outer one coalesces
// better, and merges those whose rows run on into one another.
SweepChoice choose_sweeps(const ir::Block& body, int depth);

}  // namespace heddle
