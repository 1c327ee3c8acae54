// Picks each kernel's root operation, and from it the workload: the least share of its innermost
// loops that a workgroup should take.
//
//   Dot         a contraction
//   Transpose   loads run along one loop, which is made the second innermost, and stores another
//   Vectors     inner loops walk across memory that the innermost parallel loop walks along
//   Sweeps      other inner loops
//   Elements    no inner loops
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program choose_workloads(ir::Program program, const PassContext& context);

}  // namespace heddle
