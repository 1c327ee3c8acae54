#pragma once

#include <string_view>

#include "ir/stmt.h"

namespace heddle {

// How one step of a Dot updates one accumulator.
struct Multiplier {
  std::string_view name;
  ir::Expr update;  // In terms of the Dot's accumulator and operands.
};

// The first in multipliers.cpp's table that fits. The last fits every Dot.
Multiplier multiplier_for(const ir::Dot& dot, bool strict_fp);

}  // namespace heddle
