// Lowers a Dot to blocks that fit the caches, around a tile of accumulators in registers.
//
//   for each block of columns and of rows
//     sums = what the accumulator starts as
//     for each block of steps
//       pack the block's operands: rows as they are, columns in panels as wide as a tile
//       for each tile: registers = sums; for each step: update all registers; sums = registers
//     run the code after the sum
//
// Each accumulator meets its terms in the C's order. A tile at an edge is filled up with copies of
// the last row and column, so it does no arithmetic that the C does not.
#pragma once

#include "generator/analysis/nest.h"
#include "generator/support/pass.h"

namespace heddle {

// For the launcher: whether the Dot in this nest is large enough to repay its packing.
ir::Expr repays_packing(const Nest& nest);

ir::Program pack_dots(ir::Program program, const PassContext& context);

}  // namespace heddle
