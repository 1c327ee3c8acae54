// Gives a nest whose window has a run-time size a version for each likely size.
//
//   for dy in -r .. r + 1   =>   if r == 1: kernel: for dy in -$fixed_r(1) .. $fixed_r(1) + 1
//                                else if r == 2: ..
//                                else the kernel as it was
//
// The sizes are named constants, so that the versions become one template. A window along the
// innermost loop alone gets none, since its tile serves any length.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program version_windows(ir::Program program, const PassContext& context);

}  // namespace heddle
