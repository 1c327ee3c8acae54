// Loads the neighbouring cells that one iteration reads as a run, in vectors.
//
//   for b: unrolled i < 32: .. float(w[b * 32 + i])
//     =>  for b: w_run = load_run<32, 16>(&w[b * 32])
//                unrolled i < 32: .. byte_as_float(w_run, i)
//
// The C reads a run's first and last cells in each iteration, and the loops store nothing. The
// vectors' alignment joins the tests.
#pragma once

#include "generator/gpu/plan/sums/offsets.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/plan.h"

namespace heddle {

struct HeldRuns {
  ir::ForLoop sweep;
  std::vector<ir::Stream> streams;
};

// The sweep stands for one in the site's nest. It has several trips, and so has the loop around it.
// The launcher cannot see how the `tables` are aligned.
HeldRuns hold_runs(const ir::ForLoop& sweep, const ir::VarSet& tables, Tests& tests,
                   KernelSite& site);

}  // namespace heddle
