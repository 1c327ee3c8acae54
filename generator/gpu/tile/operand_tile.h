// Async-copy coalescing: how a block's threads copy a dot's operand into a shared tile.
//
// Neighbouring threads take neighbouring cells of global memory, whichever way the operand lies.
// Each copy is as wide as the least of: the cells that are contiguous in global memory, their run
// in the tile, and the target's widest copy. A block that finds its cells misaligned, or its tile
// cut by an edge, copies them singly instead. A cell under a test is copied, or its place filled.
#pragma once

#include <optional>

#include "generator/gpu/tile/swizzle.h"
#include "generator/parallelize/dots/multipliers.h"
#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// The rows, or the columns, that one block of a dot computes. Past the edge, either the last
// iteration is repeated, or the whole tile moves back. Both read only cells which the C reads, and
// need no fill value, so they are right for any update.
struct BlockRange {
  ir::ForLoop loop;
  ir::Var own_first;  // The first iteration whose result is this block's to store,
  ir::Var first;      // and the first in its tile, which is earlier if that has moved back.
  ir::Expr extent;

  bool moves_back() const { return first != own_first; }
  ir::Expr iteration_at(const ir::Expr& offset) const;
};

// How a block goes along the sum.
struct TileWalk {
  const ir::Dot& dot;
  const Multiplier& multiplier;
  ir::Expr depth;
  ir::Var thread;
  ir::Var tile;       // Counts the whole tiles,
  ir::Var tiles;      // of which there are this many.
  ir::Var left_over;  // Updates in the last tile, which is not whole.
};

// One operand in shared memory, as tile[update][row or column] unless it is swizzled.
struct OperandTile {
  ir::Var tile;
  ir::Stmt allocation;
  ir::Block setup;      // Finds this thread's share of the first tile.
  ir::Block copy;       // Copies that share, and moves on to the next tile.
  ir::Block last_copy;  // For the tile that is not whole.
  std::optional<Swizzle> swizzle;
};

OperandTile make_operand_tile(const ir::DotOperand& operand, const DotAxis& axis,
                              const BlockRange& range, const TileWalk& walk, KernelSite& site);

}  // namespace heddle
