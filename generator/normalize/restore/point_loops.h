// Finds the loops that walk the tiles which another loop counts.
//
//   for t in 0 .. (n + 7) / 8                     for t in 0 .. (n + 7) / 8
//     for p in 0 .. min(8, n - 8t)        =>        for p in 8t .. 8t + 8
//       y[8t + p] = 0                                 if p < n: y[p] = 0
//
// Afterwards the tile's counter stands only in their bounds, in the subscripts of local arrays, and
// in the code around them.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/integers/index_facts.h"
#include "generator/analysis/integers/polynomial.h"

namespace heddle {

struct Tiling {
  ir::ForLoop tiles;            // With its point loops rewritten.
  std::vector<ir::Var> points;  // Their counters.
  Polynomial first;             // A tile's first point.
  Polynomial size;   // It must be positive, which is not yet shown unless it is constant.
  IndexFacts facts;  // Before the tiles, if it is.

  bool is_point_loop(const ir::Stmt& stmt) const;

  // A loop over the points of all tiles.
  ir::ForLoop over_points(ir::Block body) const;
};

// Nothing for a loop without point loops, or one that just walks an array's rows.
std::optional<Tiling> tiling_of(const ir::ForLoop& loop, const IndexFacts& facts);

}  // namespace heddle
