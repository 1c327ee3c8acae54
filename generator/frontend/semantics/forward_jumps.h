// The IR has no jump to the end of a block, which an inlined return and a switch's break both are.
// They are first written as `flag = true`, and then made into conditions.
//
//   if (v < 0) { r = 0; jump; } r = v;    =>    if (v < 0) { r = 0; } else { r = v; }
#pragma once

#include "ir/stmt.h"

namespace heddle::frontend {

ir::Stmt jump_through(const ir::Var& flag);

// Rewrites `block` so that nothing in it runs after a jump. Declares `flag` if it must be tested.
ir::Block resolve_jumps(const ir::Block& block, const ir::Var& flag);

}  // namespace heddle::frontend
