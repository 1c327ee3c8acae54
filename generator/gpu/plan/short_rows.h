// Sweeps that are too short for a team. A block stages whole rows, with neighbouring threads on
// neighbouring cells, and each thread runs one row there in the C's order.
#pragma once

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// Launcher code that runs such a kernel where the site's rows are short, and else `otherwise`.
ir::Block or_short_rows(KernelSite& site, const ir::Block& otherwise);

}  // namespace heddle
