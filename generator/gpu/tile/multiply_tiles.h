// Multiplies a Dot's shared tiles with the plan's atom, into each thread's table of accumulators.
#pragma once

#include "generator/gpu/tile/stage.h"

namespace heddle {

// A thread's rows, or its columns, of a block's tile of results.
struct Slots {
  int axis;
  ir::Digits digits;
  ir::Expr count;
  ir::Var start;  // The first one's coordinate.
  ir::Var slot;   // Counts them.

  Slots(const ir::Layout& layout, int along, ir::DotSide side, ir::Names& names);
  ir::Expr coordinate() const { return start + ir::coordinate_of(digits, slot, axis); }
  ir::Stmt each(ir::Block body) const;
};

// The plan's last three axes are the rows, the columns and the sum, and its streams the operands.
class TileProduct {
 public:
  TileProduct(ir::Dot dot, const ir::Plan& plan, ir::Names& names);

  const Slots& along(ir::DotSide side) const {
    return side == ir::DotSide::Rows ? rows_ : columns_;
  }

  ir::Block declarations(const ir::Expr& thread) const;
  // Of the slots in hand.
  ir::Expr accumulator() const;
  ir::Stmt set_accumulator(const ir::Expr& value) const;

  // Takes the first `steps` of the tiles, unrolled if that is a constant.
  ir::Stmt multiply(const ir::Expr& steps) const;

 private:
  ir::Stmt load_from_tile(size_t operand, const ir::Var& registers, const ir::Var& step) const;

  ir::Dot dot_;
  const ir::Plan& plan_;
  ir::Names& names_;
  int sum_axis_;
  Slots rows_, columns_;
  ir::Var sums_;
};

}  // namespace heddle
