// Gives a thread several columns, where they all take the same steps of an inner loop and memory
// alone does not bound it: each step picks a row by data, or loads only what all columns share.
//
//   for e in start[v] .. start[v + 1]: sum += feature[source[e] * width + column]
//
// The step's own work is then done once for them all. A thread's columns lie an equal share of the
// row apart, so that neighbouring threads still read neighbouring cells.
#pragma once

#include "generator/gpu/plan/candidate.h"

namespace heddle {

Offer offer_strips(const Nest& nest, const KernelSite& site);

// Whether the block holds a loop whose steps a thread's columns take together.
bool holds_shared_steps(const ir::Block& block);

}  // namespace heddle
