// Removes from each kernel the tests that its constants decide, and its loops of one trip.
//
//     if $moves_back(true) { A } else { B }   =>   A
//     for e in 0 .. 1 { y[2 * e + 1] = x[e] }  =>   y[1] = x[0]
//
// Passes leave these standing so that variants have one shape. What a template's parameters decide
// stays, so its instances stay alike.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program settle_constants(ir::Program program, const PassContext& context);

}  // namespace heddle
