// Cuts a scan into parts, which one kernel takes. Each is two plain sweeps, so a block can hold its
// part in registers while it waits for the totals of those before.
//
//   team i: reduce add s, x[i]   =>   parallel part: team c: tile[c] = x[first + c]
//           y[i] = s                                 scan_part(tile, notes, part, s)
//                                                    team c: y[first + c] = tile[c] + x[first + c]
//
// Each update has a cell of its own, so that the tile can be taken in the C's order if need be.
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
