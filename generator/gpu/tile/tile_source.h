// Where a tile's cells lie in global memory, and a pointer that walks over them from tile to tile.
// That is worth about five points of cuBLAS's speed over addresses that are worked out anew.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/course.h"
#include "generator/gpu/tile/tile_loops.h"

namespace heddle {

class TileSource {
 public:
  // For fixed points whose body stores one cell, or one word of cells, from a place that each loop
  // moves evenly. `outer` is the loop over tiles directly around them, if there is one.
  static std::optional<TileSource> of(const Nest& points, const ir::ForLoop* outer);

  const ir::Var& array() const { return array_; }

  // When all the points' runs of `width` cells along the innermost loop are whole and aligned.
  // Null if they are no runs. A point holds `packed` cells.
  ir::Expr has_vectors(int width, int packed) const;

  // The subscript of a thread's first point.
  ir::Expr start(const std::vector<ir::Expr>& first) const;
  ir::Expr tile_stride() const { return slope_.to_expr(); }

  // How far from start() the cell of each of in_passes() lies. With `has_runs`, has_vectors()
  // holds.
  ir::Expr offset(const std::vector<ir::Expr>& first, bool has_runs) const;

 private:
  struct Axis {
    ir::ForLoop loop;
    Course course;
    ir::Expr last;  // If set, later coordinates stand for this one.

    ir::Expr clamped(const ir::Expr& it) const { return last ? ir::minimum(it, last) : it; }
  };

  ir::Var array_;
  std::vector<Axis> axes_;
  ir::Expr corner_;   // Of the first tile.
  Polynomial slope_;  // From one tile to the next.
};

}  // namespace heddle
