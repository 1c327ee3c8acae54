// Cuts a scan into parts, which one kernel takes. A part is short enough to be still cached when it
// is read the second time.
//
//   team i: reduce add s, x[i]   =>   parallel part: total = the sum over the part
//           y[i] = s                                 carry = look_back(notes, part, s, total)
//                                                    the scan over the part, from carry
//
// Where a part's total of floats leaves the range, later parts wait for the end of its scan.
#pragma once

#include "generator/gpu/plan/teams/cut_sweep.h"
#include "ir/uses.h"

namespace heddle {

struct CutScan {
  CutSweep cut;
  ir::Block reloads;  // Give later kernels the last running values.
};

// `nest` is as in cut_sweep, and its body is the scan. Later code uses the variables `needed`.
CutScan cut_scan(const Nest& nest, const ir::VarSet& needed, KernelSite& site);

}  // namespace heddle
