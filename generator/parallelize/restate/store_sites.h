// Statements of a nest that record what they would store, for a later nest to store it.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "generator/parallelize/nests/scratch_plan.h"

namespace heddle {

struct StoreSite {
  ir::Stmt stmt;
  std::vector<ir::ForLoop> loops;  // Around it.
  Slots slots;                     // Of those.
  bool is_conditional = false;     // Some of their iterations may skip it.
};

// Replaces each statement that is chosen, and looks inside the others. Nothing if one is in a loop
// whose iterations the launcher cannot number.
std::optional<ir::Block> rewrite_sites(const ir::Block& nest,
                                       const std::function<bool(const ir::Stmt&)>& is_chosen,
                                       const std::function<ir::Block(const StoreSite&)>& rewriter);

// Launcher code that sets the scratch array to zeros.
ir::Stmt clearing(const ir::Var& array, const Polynomial& cells);

}  // namespace heddle
