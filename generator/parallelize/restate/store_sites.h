// Statements of a nest that record what they would store, for a later nest to store it.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "generator/parallelize/nests/scratch_plan.h"
#include "ir/names.h"

namespace heddle {

struct StoreSite {
  ir::Stmt stmt;
  std::vector<ir::ForLoop> loops;  // Around it.
  std::optional<Slots> slots;      // Of those, if the launcher can number their iterations.
  bool is_conditional = false;     // Some of their iterations may skip it.
};

// Replaces each statement that is chosen, and looks inside the others.
ir::Block rewrite_sites(const ir::Block& nest,
                        const std::function<bool(const ir::Stmt&)>& is_chosen,
                        const std::function<ir::Block(const StoreSite&)>& rewriter);

// No block then loads what it has plainly stored.
ir::Block with_own_stores_forwarded(const ir::Block& nest, ir::Names& names);

// Launcher code that sets the scratch array to zeros.
ir::Stmt clearing(const ir::Var& array, const Polynomial& cells);

}  // namespace heddle
