// The order of cells in a tile that can be neither turned nor padded as it is filled.
//
// Where a warp's copies land in a row, an operand that is contiguous along the sum stays so in its
// tile, whose lines each hold one thread's run of rows. The lanes of a warp would then read one
// bank. So each line has its 16-byte chunks in another order, and a lane that fills a place takes
// its cell from where that order says.
#pragma once

#include <vector>

#include "generator/gpu/plan/dot_layout.h"
#include "ir/names.h"

namespace heddle {

class Swizzle {
 public:
  Swizzle(const DotAxis& axis, int depth, int cell_bytes, const Target& target);

  int line_cells() const { return run_ * depth_; }
  int chunk_cells() const { return chunk_cells_; }

  // The subscripts of a row's cell.
  std::vector<ir::Expr> place_of(const ir::Expr& update, const ir::Expr& row) const;
  // Loads a thread's nth row into `registers`. Only one small term depends on both the thread and
  // the cell, so the compiler keeps few addresses, and adds constants to them.
  ir::Block load_own(const ir::Var& registers, const ir::Var& tile, const ir::Expr& update,
                     const ir::Expr& first_row, const ir::Var& slot, ir::Names& names) const;

  // Where the cell at this place of a line would be without the swizzle, and the reverse.
  ir::Expr moved(const ir::Expr& line, const ir::Expr& place) const;
  ir::Expr row_of(const ir::Expr& line, const ir::Expr& unswizzled) const;
  ir::Expr update_of(const ir::Expr& unswizzled) const;

 private:
  int run_, lanes_, depth_, chunk_cells_;
  int orders_;  // After so many lines, they repeat.
};

}  // namespace heddle
