// Cuts one sweep into parts that run in parallel, so that a few long rows still fill the device.
#pragma once

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

struct CutSweep {
  ir::Block setup;  // For the launcher.
  // The parallel loops, with one over the parts among them. Its body is one part of the sweep.
  Nest nest;
  ir::Block counters;  // Declares those of the original loops that `nest` no longer has.
  ir::Expr parts;      // For each iteration of the original loops,
  ir::Expr part;       // and which this is. Contests meet the parts in the C's order.
  ir::Expr team;       // Empty where a part is one thread's.
};

// In both, `nest` is rectangular and its body is the sweep, whose most trips the launcher knows.

// A team for each part, for a sweep along which memory is contiguous.
CutSweep cut_for_teams(const Nest& nest, KernelSite& site);

// A thread for each part, for memory that is contiguous along the innermost parallel loop.
CutSweep cut_for_threads(const Nest& nest, KernelSite& site);

// How many threads of a kernel that reads columns keep memory busy. They all fit at once.
int64_t column_threads(const Target& target);

// Has nvcc unroll a loop that only loads, so that several of its loads are in flight.
ir::ForLoop with_loads_in_flight(ir::ForLoop loop);

}  // namespace heddle
