// Keeps several tiles in flight, so that copies overlap the work on earlier tiles.
//
//   for t < n:                       for s < 2: if s < n: copy(s) into stage s; commit
//     copy(t); commit; wait 0        for t < n:
//     barrier                  =>      wait 1; barrier
//     work(t)                          if t + 2 < n: copy(t + 2) into the stage last worked on
//     barrier                          commit; work(t) in its stage
//
// The one barrier shows both that tile t has landed and that work on tile t - 1 is over. Copying
// may share nothing with the work but the tiles, which get a dimension for the stage.
#pragma once

#include "generator/driver/pass.h"

namespace heddle {

ir::Program pipeline_copies(ir::Program program, const PassContext& context);

}  // namespace heddle
