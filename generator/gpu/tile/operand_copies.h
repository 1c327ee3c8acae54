// What one copy of a dot's operand can be: how wide, and whether it passes through a register.
#pragma once

#include <string>
#include <vector>

#include "generator/analysis/course.h"
#include "generator/gpu/tile/operand_tile.h"

namespace heddle {

class OperandCopies {
 public:
  OperandCopies(const ir::DotOperand& operand, const BlockRange& range, const TileWalk& walk,
                KernelSite& site);

  bool is_packed() const { return walk.multiplier.steps > 1; }
  // Whether the operand is a cell whose place is a row's share plus a step's.
  bool is_walked() const;
  bool follows_sum() const { return sum.is_contiguous(); }
  int depth() const { return static_cast<int>(*ir::constant_value(walk.depth)); }
  int extent() const { return static_cast<int>(*ir::constant_value(range.extent)); }
  int threads() const { return site.kernel.threads; }
  int cell_bytes() const { return tile.type.element_bytes(); }

  // Whether one of the tile's cells can be copied asynchronously, wherever it lies.
  bool is_async_singly() const;
  // The most of the tile's cells, up to `run`, that the target and the tile's size allow a copy.
  int widest(int run) const;
  // Empty if `width` cells that are neighbours `along` a course can move as one, where aligned.
  std::string why_not_wide(const Course& along, int width) const;
  ir::Expr is_aligned(const Course& across, int width) const;
  void remark(const std::string& why_not_wide, int width) const;

  ir::Expr step_at(const ir::Expr& update) const;

  // Fills the tile at `place` from a cell of `from`. With a `width` the copy is a wide one.
  ir::Stmt copy(const std::vector<ir::Expr>& place, const ir::Var& from, const ir::Expr& offset,
                int width, bool may_be_async = true) const;
  // The same for any operand, which is worked out from its row and its update in the whole sum.
  ir::Block copy_anew(const std::vector<ir::Expr>& place, const ir::Expr& update,
                      const ir::Expr& row, int width = 0, bool may_be_async = true) const;

  const ir::Expr value;
  const ir::Load cell;  // The load that the value is or, if it is worked out, its last.
  const BlockRange& range;
  const TileWalk& walk;
  KernelSite& site;
  const AsyncCopies& async = site.context.target.async_copies;
  const ir::Var tile;
  const Course rows, sum;
};

// Whether the statement starts an asynchronous copy, of any width.
bool starts_a_copy(const ir::Stmt& stmt);

}  // namespace heddle
