// Finds the maxima and minima of floats in which it cannot show which of two equal values wins.
//
//   team c: reduce first_greatest peak, x[c]
//   team c: y[c] = expf(x[c] - peak)
//
// Equal floats differ at most in the sign of a zero. Sums and products pass that difference on, and
// comparisons and functions such as exp lose it. Where it reaches nothing else, the threads that
// share the loop need not keep their winners' places.
#pragma once

#include "ir/stmt.h"

namespace heddle {

// Marks them, as ties_matter() reads. `body` declares the variables that it reduces into.
ir::Block with_free_ties(const ir::Block& body);

}  // namespace heddle
