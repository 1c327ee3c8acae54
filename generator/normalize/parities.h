// Gives parities one form, and has a loop step over the iterations that a parity rules out.
//
//   for j in 1 .. n: if (i ^ j) & 1: ..    =>    for j_trip in 0 .. (n - (i & 1)) / 2:
//                                                  j = 1 + (i & 1) + j_trip * 2; ..
//
// The body must do nothing else. A test that asks for more than a parity stays.
#pragma once

#include "ir/names.h"

namespace heddle {

// Takes a block whose counters and subscripts have been widened.
ir::Block with_plain_parities(const ir::Block& block, ir::Names& names);

}  // namespace heddle
