// In the launcher of a function with expected sizes, drops the tests that those around them decide.
//
//     if n <= 4096 { if n <= 8192 { A } else { B } }   =>   if n <= 4096 { A }
//
// The card counts as the target's, which is legal since only speed depends on its size.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program prune_variants(ir::Program program, const PassContext& context);

}  // namespace heddle
