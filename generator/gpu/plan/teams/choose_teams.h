// Gives a kernel with sweeps its variants, and has the launcher pick one by their length.
//
//   a few cells     a thread for each row, which reaches it through a shared tile
//   up to a block   a team for each row, which holds it in registers
//   any             the grid in parts, or a team that strides along each row
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program choose_teams(ir::Program program, const PassContext& context);

}  // namespace heddle
