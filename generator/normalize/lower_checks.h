// Has a failed check skip what follows it, though not the other iterations of a counted loop, which
// can so stay parallel.
//
//   for i {                         let failed = 0
//     if at[i] >= n { fail }   =>   for i { if at[i] >= n { failed |= 1 } else { y[at[i]] = 0 } }
//     y[at[i]] = 0                  if failed != 0 { fail; return }
//   }
//
// A loop does stop if it is not counted, or if one iteration hands the next a value that picks
// cells, bounds a loop or divides. Afterwards each `fail` is outside all loops, before a Return.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program lower_checks(ir::Program program, const PassContext& context);

}  // namespace heddle
