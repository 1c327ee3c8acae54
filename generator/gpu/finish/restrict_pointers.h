// Outlines the kernels, and tells the vendor's compiler what their guards have shown: it may then
// move a load ahead of a store, and keep a cell in a register across one.
//
//   guard if apart(x, y): kernel(x, y)    =>    kernel(x restrict, y restrict)
//
// Arrays that the guard lets be one are left alone. So are kernels that run code which no one guard
// covers, and arrays that are written where threads wait for one another, since compilers move such
// accesses across barriers.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program outline_with_pointers_restricted(ir::Program program, const PassContext& context);

}  // namespace heddle
