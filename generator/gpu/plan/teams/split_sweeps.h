// Shares each sweep of a kernel among the whole grid, through kernels that run one after another.
//
//   parallel r:                        parallel r, part: partials[r][part] = the sum over the part
//     team c: reduce add sum, ..  =>   parallel r: team part: reduce add sum, partials[r][part]
//     y[r] = sum                                   y[r] = sum
//
// Each kernel works out again what it needs of the code before it, the combining of earlier parts
// included. Code that cannot run again gets a kernel of its own, and leaves its values in scratch.
//
// The parts depend only on the loops' extents and the card, so the same call gives the same bits.
#pragma once

#include "generator/gpu/plan/teams/cut_sweep.h"

namespace heddle {

// Launcher code. can_split() holds for the nest, and its reductions go into variables.
ir::Block split_sweeps(const Nest& nest, Cutting cutting, KernelSite& site);

}  // namespace heddle
