// Moves each branch of the launcher that tests device memory into the kernels under it.
//
//   if done[0] == 0: kernel: ..    =>    kernel: if done[0] != 0: return; ..
//
// The launcher's own code under the branch then always runs, and must change nothing outside it.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program gate_kernels(ir::Program program, const PassContext& context);

}  // namespace heddle
