// The plan of a nest with a Dot: the layout of its results, and each operand's tile and copies.
#pragma once

#include <string>

#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/plan.h"

namespace heddle {

// Large tiles are for results that hold at least one. Small ones fit any.
enum class TileSize : uint8_t { Large, Small };

// All but the streams. The last three axes are the rows, the columns and the sum. Plans of either
// size differ only in named constants, wherever they can.
ir::Plan plan_results(const Nest& nest, TileSize size, const PassContext& context);

// The limit that the tuning settings break in the nest's large tiles, or nothing.
std::string why_tiles_are_impossible(const Nest& nest, const PassContext& context);

// Adds a stream for each operand of the site's Dot.
void plan_operands(ir::Plan& plan, KernelSite& site);

}  // namespace heddle
