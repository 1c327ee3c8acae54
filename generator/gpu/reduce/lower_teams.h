// Turns a kernel with sweeps into what each thread of its teams runs, as its plan says.
//
//   parallel r:                    r = this team's row
//     team c: reduce add s, ..  => this thread's iterations: s += ..;  s = across_team(s, Sum)
//     y[r] = s                     if it is the team's first: y[r] = s
//
// All threads run the code around the sweeps, with equal values, but only the first one stores. The
// team waits wherever one of them might touch a cell that another writes.
#pragma once

#include <functional>

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

ir::Program lower_teams(ir::Program program, const PassContext& context);

// Gives a thread its share of an innermost sweep, whose results are by then the thread's own.
using SweepWalker = std::function<ir::Block(const ir::ForLoop&)>;

// What each thread of a team runs for one iteration of the kernel's parallel loops.
ir::Block team_code(KernelSite& site, const SweepWalker& walker);

}  // namespace heddle
