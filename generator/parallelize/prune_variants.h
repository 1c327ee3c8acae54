// In the launcher of a function with expected sizes, drops the tests that those around them decide.
//
//     if n <= 4096 { if n <= 8192 { A } else { B } }   =>   if n <= 4096 { A }
//
// In a choice of variant the card counts as the target's, since either side would do.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program prune_variants(ir::Program program, const PassContext& context);

}  // namespace heddle
