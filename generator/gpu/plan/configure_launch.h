// Picks each kernel's root operation, and from it the workload of one block and its threads.
//
// The roots, by falling work: a reduction, a transposing load, a stencil, whole vectors, single
// elements, and none for a kernel of one thread. Dots and sweeps have theirs already. Lowering
// follows the root and the threads, and takes its tile sizes from the plan that gave the workload.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program configure_launch(ir::Program program, const PassContext& context);

}  // namespace heddle
