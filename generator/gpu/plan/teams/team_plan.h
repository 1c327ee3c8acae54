// A team is the threads that run one iteration of a kernel's parallel loops together: a few lanes
// of a warp, or a whole block. The launcher sizes it to the sweeps.
//
// In its kernel's plan each innermost sweep is an axis. The team's threads are digits of the first
// of those, and take the same places along the others. Teams that share a block are a digit of the
// innermost parallel loop.
#pragma once

#include <string>

#include "generator/analysis/row_plan.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/plan/teams/row_storage.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/plan.h"

namespace heddle {

struct Team {
  ir::Expr shape;  // Of a block, whose rows are teams.
  int most_threads = 0;
  bool fills_a_block = false;
  ir::Expr threads = ir::grid_query(ir::GridValue::BlockSize, 0);  // As the kernel knows them.

  ir::Expr launched_threads() const;  // As the launcher does.
};

Team whole_block(const ir::Expr& threads);  // A constant.

// Declares a team that gives each thread about `cells` of `length` iterations.
Team declare_team(ir::Block& launcher, const char* name, const ir::Expr& length,
                  const ir::Expr& cells, const ir::Expr& most_threads, ir::Names& names);

ir::Expr streaming_threads(const KernelSite& site);  // The most in a team that strides.

// One for striding along a sweep that has more than `longer_than` iterations.
Team declare_streaming_team(ir::Block& launcher, const MainSweep& sweep, int64_t longer_than,
                            KernelSite& site);

// A kernel like the site's, whose teams run `nest`, and the plan that it is still to get.
struct TeamKernel {
  TeamKernel(const KernelSite& site, Nest whole, const Team& team);

  // Moves the cells of the sweeps as vectors where they can be, but for those with few trips.
  void stride_in_vectors(const KernelSite& site);

  // Keeps cells of the rows' streams in a thread's registers. Warps hold runs of cells, and lanes
  // take turns in those. Only the paths that one of `all` the nest's holdings takes are written.
  void hold(const RowPlan& rows, const Holding& holding, const std::vector<Holding>& all,
            const Target& target);

  // With an empty role, it keeps the site's label.
  ir::Stmt named(const std::string& role, std::string summary, const KernelSite& site);

  Nest nest;
  std::vector<ir::ForLoop> sweeps;  // The innermost ones, each with a counter of its own.
  ir::Kernel kernel;
  ir::Plan plan;
};

// The code with 32-bit counters for its sweeps, which are over parts. nvcc then keeps several of
// their loads in flight, which serves as well as vectors.
ir::Block with_few_trips(const ir::Block& code);

// Launcher code for a nest whose sweeps take in the results of parts.
ir::Block combine_parts(const Nest& nest, const std::string& role, int parts_a_thread,
                        KernelSite& site);

}  // namespace heddle
