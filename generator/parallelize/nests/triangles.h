// A loop with one bound that another loop moves, as a loop over its whole range and a test.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/nest.h"

namespace heddle {

struct Triangle {
  size_t mover = 0;   // The loop that moves the bound.
  ir::ForLoop whole;  // Its bounds are the launcher's to know.
  ir::Expr is_inside;
};

// Nothing unless one bound of `loop` is fixed, and the other moves evenly with one of `loops`,
// whose own bounds are fixed.
std::optional<Triangle> as_triangle(const ir::ForLoop& loop, const std::vector<ir::ForLoop>& loops,
                                    const Domain& launcher);

// The bounds of two loops after they have changed places.
struct TurnedTriangle {
  ir::ForLoop outer, inner;
};

// For `loop`, which stands in `block`, and the loop there whose counter moves its bound one for
// one:
//
//   for i in 0 .. n: for j in 0 .. i + 1   =>   for j in 0 .. n: for i in j .. n
//
// Nothing if that loop does any work of its own, which its new bounds would skip.
std::optional<TurnedTriangle> turn_triangle(const ir::ForLoop& loop, const ir::Block& block,
                                            const Domain& launcher);

// `expr` at the first or the last iteration of each of the loops.
ir::Expr at_end_of(const ir::Expr& expr, const std::vector<ir::ForLoop>& loops, bool is_last);

// Drops a first or last iteration of `outer` in which `inner` plainly has no trips.
void trim_empty_ends(ir::ForLoop& outer, const ir::ForLoop& inner);

}  // namespace heddle
