// Picks each kernel's root operation, and from it the workload of one block and its threads.
//
// The roots, by falling work: a reduction, a Dot, a transposing load, whole vectors, single
// elements, and none for a kernel of one thread. Lowering follows the root and the threads, and
// takes its tile sizes from the same plan or layout that gave the workload.
#pragma once

#include "generator/driver/pass.h"

namespace heddle {

ir::Program configure_launch(ir::Program program, const PassContext& context);

}  // namespace heddle
