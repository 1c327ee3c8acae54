// Has a thread take the innermost iterations of a sweep in unrolled chunks.
//
//   team c < n: .. w[c / 2] * scale[c / group]
//     =>  team chunk < n / 32: unrolled e < 32: .. w[chunk * 16 + e / 2] * scale[chunk * 32 /
//     group]
//
// Short loops are unrolled whole, from the inside, and the first that is too long is cut. The
// iterations keep their order. What must divide evenly for this joins the tests.
#pragma once

#include "generator/gpu/plan/sums/offsets.h"
#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// The sweep is in the site's nest. Without `may_cut`, loops are only unrolled.
ir::ForLoop in_chunks(const ir::ForLoop& sweep, bool may_cut, Tests& tests, KernelSite& site);

}  // namespace heddle
