#pragma once

#include "generator/schedule/kernel_pass.h"

namespace heddle {

// The rows, or the columns, that one block of a dot computes.
struct BlockRange {
  ir::ForLoop loop;
  ir::Var first;
  ir::Expr extent;

  // Past the edge, the last iteration is repeated. That reads only cells which the C reads, and
  // needs no fill value, so it is right for any update.
  ir::Expr clamped(const ir::Expr& offset) const;
};

// One operand of a dot in shared memory, as tile[step of the sum][row or column].
struct OperandTile {
  ir::Var tile;
  ir::Stmt allocation;
  ir::Block setup;  // Finds this thread's share of the first tile.
  ir::Block copy;   // Copies that share, and moves on to the next tile.
};

// Neighbouring threads copy neighbouring cells of global memory, whichever way the operand lies.
OperandTile make_operand_tile(const ir::Dot& dot, const ir::DotOperand& operand,
                              const BlockRange& range, const ir::Expr& depth, const ir::Var& thread,
                              KernelSite& site);

}  // namespace heddle
