// Shares up to three outer loops of each nest among workgroups, each a whole number of workloads.
//
//   kernel: parallel i < n: ..   =>   grid = share_out(.., axis(0, n, workload))
//                                     kernel on grid: parallel i in the workgroup's share: ..
#pragma once

#include "generator/support/pass.h"

namespace heddle {

// The most workgroups of a kernel that leaves partial results. Its shares depend on the extents
// alone, so that the results have the same bits with any number of threads.
inline constexpr int most_partial_results = 256;

ir::Program form_workgroups(ir::Program program, const PassContext& context);

// The kernel's body with the bounds that its loops had before `launcher` shared them out.
ir::Block with_whole_bounds(const ir::Kernel& kernel, const ir::Block& launcher);

}  // namespace heddle
