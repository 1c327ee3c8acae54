// Walks several loops of a nest as one, which keeps threads busy on short rows.
//
//   parallel r < m, c < n: y[r * n + c] = b[c]
//     =>  parallel cell < m * n: c = cell % n; y[cell] = b[c]
//
// Accesses that run on from row to row follow the new counter, and so still move as vectors. The
// rest get their counters back by division. The launcher has already found the loops non-empty.
#pragma once

#include <optional>

#include "generator/analysis/nest.h"
#include "ir/names.h"

namespace heddle {

struct FlatNest {
  Nest nest;
  ir::Expr fits;  // For the launcher: the division is in 32 bits.
};

// Whether every store runs on from one row of the innermost loop to the next.
bool stores_run_on(const Nest& nest);

// Joins the loops that the stores run through or, if there is just one, all. Bounds must be fixed.
std::optional<FlatNest> flattened(const Nest& nest, ir::Names& names);

}  // namespace heddle
