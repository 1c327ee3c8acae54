// Launches a grid in slices, on a target that limits the threads along an axis.
//
//     kernel<<<grid, block>>>: .. blockIdx.x ..
//     =>  for first_block in steps of what fits:
//           kernel<<<slice, block>>>: .. first_block + blockIdx.x ..
//
// Legal because blocks never wait for one another, and none asks for the grid's size along x. A
// cooperative grid, whose blocks do both, is small and stays whole.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program slice_grids(ir::Program program, const PassContext& context);

}  // namespace heddle
