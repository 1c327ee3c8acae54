#include "generator/schedule/dot_layout.h"

#include <algorithm>

namespace heddle {
namespace {

struct Shape {
  int per_thread, row_warps, column_warps;
};

// 8 x 8 accumulators need one operand load for every 16 updates, and leave registers for four
// blocks on a multiprocessor. With 4 x 4, a product of 256 x 256 still has a block for every other
// one.
constexpr Shape large = {8, 2, 2};
constexpr Shape small = {4, 2, 1};

constexpr int lanes_along_columns = 8;
constexpr int longest_run = 4;
constexpr int greatest_depth = 16;
constexpr int least_depth = 2;

}  // namespace

DotLayout dot_layout_for(const ir::Dot& dot, const Multiplier& multiplier, TileSize size,
                         const Target& target) {
  const Shape& shape = size == TileSize::Large ? large : small;
  int run = longest_run;
  for (const ir::DotOperand& operand : dot.operands)
    run = std::min(run, target.vector_bytes / tile_cell(operand, multiplier).element_bytes());
  DotLayout layout{
      size,
      {run, target.warp_lanes / lanes_along_columns, shape.per_thread / run, shape.row_warps},
      {run, lanes_along_columns, shape.per_thread / run, shape.column_warps},
      greatest_depth};

  int bytes_a_step = 0;
  for (const ir::DotOperand& operand : dot.operands) {
    const int cell_bytes = tile_cell(operand, multiplier).element_bytes();
    bytes_a_step += layout.axis(operand.side).per_block() * cell_bytes + 2 * target.vector_bytes;
  }
  while (layout.depth > least_depth &&
         pipeline_stages * layout.depth * bytes_a_step > target.static_shared_bytes) {
    layout.depth /= 2;
  }
  return layout;
}

}  // namespace heddle
