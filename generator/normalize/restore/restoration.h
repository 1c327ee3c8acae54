#pragma once

#include <algorithm>
#include <vector>

#include "generator/analysis/integers/index_facts.h"
#include "ir/names.h"
#include "ir/uses.h"

namespace heddle {

// What the steps back to a plain nest may do, and what must be shown of the result.
struct Restoration {
  ir::Names& names;
  bool strict_fp = false;
  // A guard will stand before the code. Without one, loads and stores keep their order.
  bool is_guarded = false;

  ir::VarSet parallel;                // Counters of loops that must carry no dependence.
  std::vector<ir::Expr> assumptions;  // About sizes, for the guard.
  ir::VarSet regrouped;               // Variables and arrays whose sums have another order now.
  bool needs_apart = false;           // No array may be another, even where those loops allow it.

  bool regroups_floats() const {
    return std::ranges::any_of(regrouped,
                               [](const auto& it) { return it.second.type.element().is_float(); });
  }

  // Whether the guard can see to the condition, if it is not proved.
  bool assume(const ir::Expr& condition, const IndexFacts& facts);

  // The same for what `facts` take for granted of the unsigned variables in this loop's bounds.
  bool assume_signed_bounds(const ir::ForLoop& loop, const IndexFacts& facts);

  // Behind a guard, the variables in the bounds of a loop over tiles are small too.
  IndexFacts with_small_bounds(const ir::ForLoop& tiles, const IndexFacts& facts);
};

}  // namespace heddle
