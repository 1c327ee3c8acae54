// Where an array's reach depends on data, walks its subscripts before the guard. A CPU cannot be
// asked for a pointer's allocation.
//
//   if apart(allocation_of(x), y): kernel   =>   kernel: the least and greatest subscript of x
//                                                if apart(span(x, least, greatest), y): kernel
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program walk_reach(ir::Program program, const PassContext& context);

}  // namespace heddle
