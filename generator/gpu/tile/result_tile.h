// A block's tile of a dot's results: who holds which, how they start, and how they are stored.
#pragma once

#include <string>

#include "generator/gpu/plan/dot_layout.h"
#include "generator/gpu/tile/operand_tile.h"

namespace heddle {

// The rows or the columns, from the block down to one thread's accumulators.
struct Direction {
  DotAxis axis;
  ir::ForLoop blocks;
  BlockRange range;
  ir::Expr per_thread;
  ir::Var start;  // The thread's first place in the block's range.
  ir::Var slot;   // Counts the thread's places.

  Direction(const ir::ForLoop& loop, const DotLayout& layout, ir::DotSide side, ir::Names& names);

  int period() const { return axis.run * axis.lanes; }
  ir::Expr place() const;
  ir::Stmt each_slot(ir::Block body) const;
};

class ResultTile {
 public:
  ResultTile(const ir::Var& accumulator, const DotLayout& layout, KernelSite& site);

  const Direction& along(ir::DotSide side) const;
  ir::Expr accumulator() const;
  ir::Stmt set_accumulator(const ir::Expr& value) const;

  // Declares where the tile starts, and where `thread` stands in it.
  ir::Block place(const ir::Var& thread) const;
  // `before` and `after` are the code around the Dot, for one result.
  ir::Block start(const ir::Block& before) const;
  ir::Block finish(const ir::Block& before, const ir::Block& after) const;

 private:
  ir::Block store_in_vectors(const ir::Expr& is_own, ir::Block body) const;

  KernelSite& site_;
  ir::Var accumulator_, sums_;
  Direction rows_, columns_;
};

}  // namespace heddle
