// Places a kernel's barriers, and the commits and waits of its asynchronous copies, from what its
// statements do to shared tiles and to the arrays that are copied.
//
//   for t: async fill; work   =>   for t: barrier; async fill; commit; wait 0; barrier; work
//
// Barriers go only where all threads meet. Within a loop or branch that they run apart, each must
// keep to its own cells.
//
// A pipeline's stages take turns: a variable that is assigned says which is in hand, as the tiles'
// first subscript. Between two turns the accesses that it steers do not meet, and one routine's
// call starts the copies of one stage. Each turn waits for all threads, and for the next stage to
// land.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program place_barriers(ir::Program program, const PassContext& context);

}  // namespace heddle
