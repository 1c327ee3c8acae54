// Runs the code after a Dot for each of a thread's accumulators.
#pragma once

#include "generator/gpu/tile/multiply_tiles.h"

namespace heddle {

// `body` runs where `is_own` holds. If it ends by storing along the columns, neighbouring results
// are stored as vectors.
ir::Stmt store_results(const TileProduct& product, const Windows& windows, const ir::Expr& is_own,
                       ir::Block body, KernelSite& site);

}  // namespace heddle
