// Lowers sweeps of any length: the threads of a team stride along each, in vectors where they can.
//
//   team c < n: reduce add s, x[c]  =>  own = -0; part = split<4>(n, x)
//                                       for every (team size)th edge, and vector: own += ..
//                                       s += team_sum(own)
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program stride_sweeps(ir::Program program, const PassContext& context);

}  // namespace heddle
