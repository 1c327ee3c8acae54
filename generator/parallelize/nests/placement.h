#pragma once

#include <vector>

#include "generator/parallelize/nests/parallel_nests.h"
#include "generator/support/diagnostics.h"
#include "ir/program.h"

namespace heddle {

// Launcher code, and what the user is told if it is the code that is kept.
struct Placement {
  ir::Block code;
  bool is_parallel = false;
  bool has_independent_work = false;  // A parallel kernel that is no reduction.
  bool has_pooled_sums = false;       // As in Program.
  bool is_restated = false;
  int serial_depth = 0;  // Of the launcher's loops around its kernels.
  std::vector<Diagnostic> messages;
  std::vector<ir::Caveat> caveats;

  // Set where the code is nothing but this region's parallel kernels and their guard.
  ir::Block region;
  ParallelNests schedule;

  void add(const Placement& more) {
    ir::append(code, more.code);
    is_parallel |= more.is_parallel;
    is_restated |= more.is_restated;
    has_pooled_sums |= more.has_pooled_sums;
    has_independent_work |= more.has_independent_work;
    serial_depth = std::max(serial_depth, more.serial_depth);
    ir::append(messages, more.messages);
    ir::append(caveats, more.caveats);
  }
};

}  // namespace heddle
