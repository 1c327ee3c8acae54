// Writes subscripts, loop bounds and comparisons of counters as arithmetic of index_type over bare
// counters, constants and converted leaves, in the user's order of terms.
//
//   for i in 0 .. n {                      for i in 0L .. i64(n) {
//     let at = i * m + 1             =>      if i < i64(have) {
//     if i < have { a[i64(at)] = i }           a[i * i64(m) + 1L] = i32(i)
//   }                                      } }
//
// A variable is replaced by its value when neither it nor its operands are assigned in its scope,
// and the value reads no memory. The conversion moves below signed arithmetic, which does not
// overflow, and below +, - and * of u64, which agree modulo 2^64; for u32, see
// unsigned_subscripts.h. Afterwards every counter has index_type, names are unique, and no variable
// is dead.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program widen_subscripts(ir::Program program, const PassContext& context);

}  // namespace heddle
