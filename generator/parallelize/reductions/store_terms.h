// Parts a nest whose iterations each run a loop for a term from the reduction of those terms. The
// rows then get any kernel that rows can have.
//
//   parallel r: for c: s += x[r][c]     =>   parallel r: for c: s += x[r][c]
//               reduce add t[0], log(s)                  terms[r] = log(s)
//                                            parallel r: reduce add t[0], terms[r]
//
// Some subscript must move with all the parallel loops, so that the terms take no more memory than
// an array of the caller's.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program store_terms(ir::Program program, const PassContext& context);

}  // namespace heddle
