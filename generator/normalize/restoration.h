#pragma once

#include <vector>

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
  bool needs_apart = false;           // No array may be another, even where those loops allow it.
};

}  // namespace heddle
