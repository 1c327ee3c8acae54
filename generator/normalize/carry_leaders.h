// Keeps the best value beside its position, where a search looks it up again in each iteration.
//
//   for i: if x[i] > x[at]: at = i    =>    best = x[at]
//                                           for i: if x[i] > best: best = x[i]; at = i
//
// The loop must store nothing, and make the test in every iteration.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program carry_leaders(ir::Program program, const PassContext& context);

}  // namespace heddle
