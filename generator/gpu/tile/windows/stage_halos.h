// Gives each block a tile of a nest's results, and stages the cells that their windows cover.
//
//   parallel i: for k: sum += h[k] * x[i + k]   =>   blocks i_first:
//                                                      team cell: x_tile[cell] = x[i_first + cell]
//                                                      a thread slides along 7 results
//                                                      threads take what is left, one at a time
//
// Only whole runs of a thread's results in the nest's interior use the tiles, so no border rule is
// needed to fill those. The other iterations run the nest's own body in place.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program stage_halos(ir::Program program, const PassContext& context);

}  // namespace heddle
