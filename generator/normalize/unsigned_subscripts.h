// Opens the u32 arithmetic of subscripts and loop bounds, which is opaque because it may wrap.
//
//   for i, j:                              if rows * cols fits 32 bits
//     a[i64(u32(i) * cols + u32(j))]  =>     for i, j: a[i * i64(cols) + j]
//                                          else the loops as they were
//
// The two agree modulo 2^32, so they are equal wherever the second lies in [0, 2^32). The loops'
// bounds prove that, or give a test to put before the nest.
#pragma once

#include "ir/stmt.h"

namespace heddle {

// Takes a block whose counters and subscripts have been widened. Names may repeat in the result.
ir::Block open_unsigned_subscripts(const ir::Block& block);

}  // namespace heddle
