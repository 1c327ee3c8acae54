// Shares each sweep of a kernel among the whole grid, through kernels that run one after another.
//
//   parallel r:                        parallel r, part: partials[r][part] = the sum over the part
//     team c: reduce add sum, ..  =>   parallel r: team part: reduce add sum, partials[r][part]
//     y[r] = sum                                   y[r] = sum
//
// The parts depend only on the loops' extents, so the same arguments give the same bits.
#pragma once

#include <cstdint>

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// Whether memory is contiguous along the sweeps, or along the innermost parallel loop.
enum class Walk : uint8_t { Rows, Columns };

// The nest is rectangular, and the launcher knows the most trips of the sweeps atop its body.
bool can_split(const Nest& nest);

// Launcher code. The nest's reductions are plain.
ir::Block split_sweeps(const Nest& nest, Walk walk, KernelSite& site);

}  // namespace heddle
