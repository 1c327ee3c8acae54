#pragma once

#include <optional>
#include <string_view>

#include "generator/target/target.h"
#include "ir/plan.h"
#include "ir/stmt.h"

namespace heddle {

// The first in multipliers.cpp's table that fits. The last fits every Dot.
ir::Atom multiplier_for(const ir::Dot& dot, bool strict_fp, const DotInstructions& dots = {});

// The update as a reduction into the accumulator, if that may be regrouped without a change of
// type.
std::optional<ir::Reduce> as_reduction(const ir::Dot& dot);

}  // namespace heddle
