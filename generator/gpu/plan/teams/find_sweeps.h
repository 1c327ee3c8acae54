// Finds the loops in a kernel that several threads should share.
//
//   parallel r: for c: sum += a[r][c]   =>  parallel r: team c: reduce add sum, a[r][c]
//   parallel i: reduce add s[0], x[i]   =>  team i: reduce add s[0], x[i]
//   parallel c: for r: sum += a[r][c]   =>  if there are few columns and many rows: in parts
//
// A loop gets a team where that coalesces better than a thread for each iteration around it. Where
// working in place would break the result, the launcher keeps the kernel as it was for that case.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program find_sweeps(ir::Program program, const PassContext& context);

}  // namespace heddle
