#include "generator/gpu/plan/dot_layout.h"

#include <fmt/core.h>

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
// Choosing between two doubles at each update takes registers that 8 x 8 of them do not leave.
constexpr Shape large_masked = {4, 2, 2};

constexpr int lanes_along_columns = 8;
constexpr int longest_run = 4;
// Steps in a tile, times the lanes of a warp. With more, compilers for wide waves load so far ahead
// that only one wave fits in the registers.
constexpr int lane_steps = 512;
constexpr int least_depth = 2;
constexpr int unpipelined_blocks = 3;
// For addresses, counters and a step's operands.
constexpr int reserved_registers = 24;

// With a tile that is too short for one warp, `warps` is 0.
DotAxis axis_for(int run, int lanes, int per_thread, int warps, int tuned_tile) {
  run = std::min(run, per_thread);
  return {run, lanes, per_thread / run, tuned_tile > 0 ? tuned_tile / per_thread / lanes : warps};
}

// With room for padding.
int shared_bytes(const DotLayout& layout, const ir::Dot& dot, const Multiplier& multiplier,
                 int stages, const Target& target) {
  int bytes_a_step = 0;
  for (const ir::DotOperand& operand : dot.operands) {
    const int cell_bytes = tile_cell(operand, multiplier).element_bytes();
    bytes_a_step += layout.axis(operand.side).per_block() * cell_bytes + 2 * target.vector_bytes;
  }
  return stages * layout.depth * bytes_a_step;
}

}  // namespace

int pipeline_stages(const PassContext& context) {
  if (context.tuning.stages > 0) return context.tuning.stages;
  const AsyncCopies& copies = context.target.async_copies;
  // Copies that land in a row can only be awaited all together, so a third stage would lie idle.
  return !copies.exist() ? 1 : copies.land_in_a_row ? 2 : 3;
}

DotLayout dot_layout_for(const ir::Dot& dot, const Multiplier& multiplier, TileSize size,
                         const PassContext& context) {
  const Target& target = context.target;
  const Tuning tuning = size == TileSize::Large ? context.tuning : Tuning{};
  const bool is_wide =
      size == TileSize::Large && tuning == Tuning{} && dot.accumulator.type.element_bytes() == 8;
  const bool is_masked = dot.update.as<ir::Select>() != nullptr;
  const Shape& large_shape = is_wide && is_masked ? large_masked : large;
  const Shape& shape = size == TileSize::Large ? large_shape : small;
  const auto tuned = [](int setting, int otherwise) { return setting > 0 ? setting : otherwise; };
  int run = longest_run;
  for (const ir::DotOperand& operand : dot.operands)
    run = std::min(run, target.vector_bytes / tile_cell(operand, multiplier).element_bytes());
  DotLayout layout{
      size,
      axis_for(run, target.warp_lanes / lanes_along_columns,
               tuned(tuning.thread_rows, shape.per_thread), shape.row_warps, tuning.tile_rows),
      axis_for(run, lanes_along_columns, tuned(tuning.thread_columns, shape.per_thread),
               shape.column_warps, tuning.tile_columns),
      tuned(tuning.tile_depth, lane_steps / target.warp_lanes)};
  const auto fits = [&](const DotLayout& it, int stages) {
    return shared_bytes(it, dot, multiplier, stages, target) <= target.static_shared_bytes;
  };
  // Without a pipeline, other blocks must fit beside this one to hide its waits.
  const int stages = target.async_copies.exist() ? pipeline_stages(context) : unpipelined_blocks;
  // For doubles, half as many columns in two stages beat half as many steps in three.
  if (is_wide && !is_masked && target.async_copies.exist()) {
    DotLayout narrow = layout;
    narrow.columns.warps = 1;
    if (!fits(layout, stages) && fits(narrow, 2)) return narrow;
  }
  while (tuning.tile_depth == 0 && layout.depth > least_depth && !fits(layout, stages))
    layout.depth /= 2;
  return layout;
}

std::string why_impossible(const ir::Dot& dot, const Multiplier& multiplier,
                           const PassContext& context) {
  const Target& target = context.target;
  const DotLayout it = dot_layout_for(dot, multiplier, TileSize::Large, context);
  const DotLayout least = dot_layout_for(dot, multiplier, TileSize::Small, context);
  const int rows = it.rows.per_block();
  const int columns = it.columns.per_block();
  if (rows == 0 || columns == 0) {
    return fmt::format("a tile must hold one warp's {} x {} results", it.rows.per_warp(),
                       it.columns.per_warp());
  }
  if (rows * columns <= least.rows.per_block() * least.columns.per_block()) {
    return fmt::format("a large tile must hold more than a small one's {} x {} results",
                       least.rows.per_block(), least.columns.per_block());
  }
  if (it.threads() > target.block_threads) {
    return fmt::format("a tile of {} x {} takes {} threads, and a block may have {}", rows, columns,
                       it.threads(), target.block_threads);
  }
  if (it.depth * std::min(rows, columns) < it.threads()) {
    return fmt::format("a tile of {} steps must give each of its {} threads a cell to copy",
                       it.depth, it.threads());
  }
  const int words = std::max(1, dot.accumulator.type.element_bytes() / 4);
  const int needed = it.rows.per_thread() * it.columns.per_thread() * words + reserved_registers;
  const int granted = std::min(target.thread_registers, target.registers / it.threads());
  if (needed > granted) {
    return fmt::format("a thread needs {} registers at least, and among {} may have {}", needed,
                       it.threads(), granted);
  }
  const int stages =
      context.tuning.stages > 0 ? context.tuning.stages : std::min(pipeline_stages(context), 2);
  const int bytes = shared_bytes(it, dot, multiplier, stages, target);
  if (bytes > target.static_shared_bytes) {
    return fmt::format("the tiles take {} bytes of shared memory, and a block may have {}", bytes,
                       target.static_shared_bytes);
  }
  return {};
}

}  // namespace heddle
