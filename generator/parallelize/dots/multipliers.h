#pragma once

#include <optional>
#include <string_view>

#include "generator/target/target.h"
#include "ir/stmt.h"

namespace heddle {

// How one or more steps of a Dot update one accumulator.
struct Multiplier {
  std::string_view name;
  // In terms of the Dot's accumulator and operands. With several steps, an operand stands for a
  // word that holds its cells of those steps, the first in the lowest bits.
  ir::Expr update;
  int steps = 1;
};

// The first in multipliers.cpp's table that fits. The last fits every Dot.
Multiplier multiplier_for(const ir::Dot& dot, bool strict_fp, const DotInstructions& dots = {});

// What a tile holds of the operand for each update.
ir::Type tile_cell(const ir::DotOperand& operand, const Multiplier& multiplier);

// The update as a reduction into the accumulator, if that may be regrouped without a change of
// type.
std::optional<ir::Reduce> as_reduction(const ir::Dot& dot);

}  // namespace heddle
