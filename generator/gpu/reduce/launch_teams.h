#pragma once

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// Launcher code that runs `body` on one team for each iteration of the site's parallel loops.
// `fills_a_block` says that no two teams ever share one.
ir::Block launch_teams(const ir::Block& body, bool fills_a_block, KernelSite& site);

}  // namespace heddle
