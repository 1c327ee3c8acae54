// Writes out the short loops inside a thread, which may uncover vectors or a stencil.
//
//   parallel p: for c < 2: y[2p + c] = x[c * n + p]  =>  parallel p: y[2p] = x[p]
//                                                                    y[2p + 1] = x[n + p]
//
// The loops must have constant bounds and run to their end. The copies keep their order.
#pragma once

#include <optional>

#include "generator/analysis/nest.h"
#include "ir/names.h"

namespace heddle {

std::optional<Nest> with_short_loops_expanded(Nest nest, ir::Names& names);

}  // namespace heddle
