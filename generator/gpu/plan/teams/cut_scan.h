// Cuts a scan into parts, which take three kernels.
//
//   team i: reduce add s, x[i]   =>   parallel part: starts[part] = the sum over the part
//           y[i] = s                  team part: t = starts[part]; starts[part] = s
//                                                reduce add s, t
//                                     parallel part: the scan over the part, from starts[part]
//
// If a part's sum of floats leaves the range, the second kernel takes that part's terms in order.
#pragma once

#include "generator/gpu/plan/teams/cut_sweep.h"

namespace heddle {

struct CutScan {
  CutSweep cut;         // Its body is the last kernel's.
  ir::Block aggregate;  // The first kernel's body.
  ir::Block pass;       // The scan over the parts.
};

// `nest` is as in cut_sweep, and its body is the scan.
CutScan cut_scan(const Nest& nest, const Cutting& cutting, KernelSite& site);

}  // namespace heddle
