// Keeps several tiles in flight, so that copies overlap the work on earlier tiles, and has each
// step of the work load the registers of the next.
//
//   for t < n:                       copy(0); commit; copy(1); commit; wait 1; barrier; load(0)
//     copy(t); commit; wait 0        for t < n:
//     barrier                  =>      copy(t + 2) into the stage last worked on; commit
//     for s: load(s); use(s)           for s: if s is the last: wait 1; barrier; next stage
//     barrier                                 load(s + 1); use(s)
//
// The one barrier shows both that the next tile has landed and that all loads from this one are
// over. Copying may share nothing with the work but the tiles, which get a dimension for the stage.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program pipeline_copies(ir::Program program, const PassContext& context);

}  // namespace heddle
