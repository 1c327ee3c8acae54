// Plans the kernels that have no plan yet: nests whose iterations share nothing but reductions.
//
// Each planner offers candidates, and the cost model ranks them. A thread's short loops are written
// out where that earns a better plan, and a nest whose rows may be too short for its plan gets a
// flat variant.
#pragma once

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

ir::Program plan_nests(ir::Program program, const PassContext& context);

// A thread for each iteration, whatever the nest. No later pass plans the kernel again.
ir::Block plan_plainly(KernelSite& site, const char* summary);

// Gives that plan to the atomics which stand in for a deep nest, such as a dot, if its rows
// overlap. They seldom run, and their variants would double its text.
ir::Program plan_fallbacks(ir::Program program, const PassContext& context);

}  // namespace heddle
