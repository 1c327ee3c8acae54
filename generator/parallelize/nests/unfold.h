// Counters from a flat index, the innermost changing fastest.
#pragma once

#include <span>
#include <vector>

#include "ir/stmt.h"

namespace heddle {

// The digits of `index`, one for each count. The outermost takes all that is left, so its count is
// not read. The arithmetic is in the wider of the index's type and the count's.
std::vector<ir::Expr> digits_of(ir::Expr index, std::span<const ir::Expr> counts);

// Declares the counters of `loops`, which take `counts` steps: by default, their trips.
ir::Block unfold(const ir::Expr& index, std::span<const ir::ForLoop> loops,
                 std::vector<ir::Expr> counts = {});

ir::Expr product_of(std::span<const ir::Expr> counts);
std::vector<ir::Expr> trip_counts(std::span<const ir::ForLoop> loops);

}  // namespace heddle
