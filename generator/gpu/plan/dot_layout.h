#pragma once

#include <cstdint>
#include <string>

#include "generator/parallelize/dots/multipliers.h"
#include "generator/support/pass.h"

namespace heddle {

// How a block's threads share one side, rows or columns, of a tile of accumulators. From the
// finest: a thread's run of neighbours, the lanes of a warp, repetitions of those, then warps.
struct DotAxis {
  int run, lanes, repetitions, warps;

  int per_thread() const { return run * repetitions; }
  int per_warp() const { return per_thread() * lanes; }
  int per_block() const { return per_warp() * warps; }
};

// Large tiles are for results that hold at least one. Small ones fit any.
enum class TileSize : uint8_t { Large, Small };

struct DotLayout {
  TileSize size;
  DotAxis rows, columns;
  int depth;  // Updates of each accumulator in one shared tile.

  int threads() const { return rows.lanes * rows.warps * columns.lanes * columns.warps; }
  const DotAxis& axis(ir::DotSide side) const { return side == ir::DotSide::Rows ? rows : columns; }
};

// How many tiles are in flight at once, if that many fit.
int pipeline_stages(const PassContext& context);

DotLayout dot_layout_for(const ir::Dot& dot, const Multiplier& multiplier, TileSize size,
                         const PassContext& context);

// The limit that the tuning settings break in this dot's large tiles, or nothing.
std::string why_impossible(const ir::Dot& dot, const Multiplier& multiplier,
                           const PassContext& context);

}  // namespace heddle
