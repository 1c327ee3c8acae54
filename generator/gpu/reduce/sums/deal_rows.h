// Carries out a plan for rows of uneven length.
//
//   parallel r:                    each lane measures one of the warp's rows, or lists it as long
//     team k in a[r] .. b[r]: ..   for each turn: the longest rows that are left share the lanes
//                            =>      for each batch of this lane's cells: ..
//
// In a batch, a cell past the row's end stands for the last one and its result is dropped. With no
// branch among them, the batch's loads are in flight together.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program deal_rows(ir::Program program, const PassContext& context);

}  // namespace heddle
