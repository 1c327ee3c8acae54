// Gives the loops along a row the same bounds, however they were spelled.
#pragma once

#include "generator/analysis/nest.h"

namespace heddle {

// The nest's body, in which loops of one length for all rows count from zero.
//
//   for e in [r * n, r * n + n): .. x[e]   =>   for e in [0, n): .. x[r * n + e]
ir::Block with_rows_from_zero(const Nest& nest);

// A sweep takes in again the cell that it starts from, where that changes nothing.
//
//   m = x[0]; team c in [1, n): reduce greatest m, x[c]   =>   m = x[0]; team c in [0, n): ..
ir::Block with_first_cells(ir::Block body);

// The Reduce statements of a body that has nothing else but the declarations of their values, with
// those written out. Empty for any other body.
std::vector<ir::Reduce> bare_updates(const ir::Block& body);

}  // namespace heddle
