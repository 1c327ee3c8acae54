// Cuts one sweep into parts that run in parallel, so that a few long rows still fill the device.
#pragma once

#include <cstdint>
#include <optional>

#include "generator/gpu/plan/teams/team_plan.h"

namespace heddle {

// Where memory is contiguous along the sweep, a team takes each part. Otherwise a thread does, and
// its neighbours are those along the innermost parallel loop, if there is one.
enum class Walk : uint8_t { Rows, Columns };

struct Cutting {
  Walk walk = Walk::Rows;
  int64_t longer_than = 0;      // What the launcher has found out about the sweep.
  bool combines_again = false;  // Each part of a later sweep may read the results of all of these.
};

struct CutSweep {
  ir::Block setup;  // For the launcher.
  // The parallel loops, with one over the parts among them. Its body is one part of the sweep.
  Nest nest;
  ir::Block counters;  // Declares those of the original loops that `nest` no longer has.
  ir::Expr parts;      // For each iteration of the original loops,
  ir::Expr part;       // and which this is. Selections meet the parts in the C's order.
  std::optional<Team> team;
  std::optional<Holding> holding;  // If the team keeps its part in registers.
  ir::Expr tickets;                // As in the plan.
};

// `nest` is rectangular and its body is the sweep, whose most trips the launcher knows.
CutSweep cut_sweep(const Nest& nest, const Cutting& cutting, KernelSite& site);

// How many threads of a kernel that reads columns keep memory busy.
ir::Expr column_threads();

// Has nvcc unroll a loop that only loads, so that several of its loads are in flight.
ir::ForLoop with_loads_in_flight(ir::ForLoop loop);

}  // namespace heddle
