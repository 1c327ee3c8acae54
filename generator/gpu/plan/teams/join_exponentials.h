// Sums the exponentials of a row's distances from its maximum while that is still being sought.
//
//   team c: reduce greatest m, x[c]          team c: reduce greatest m, x[c]
//   team c: reduce add s, exp(x[c] - m)  =>          reduce add (scaled, shift), (1, x[c])
//                                            if the row has cells: s += scaled * exp(shift - m)
//
// Neither sweep may store. A NaN among the cells or an infinite maximum gives NaN, as in the C.
#pragma once

#include "ir/names.h"

namespace heddle {

ir::Block join_exponentials(ir::Block body, ir::Names& names);

}  // namespace heddle
