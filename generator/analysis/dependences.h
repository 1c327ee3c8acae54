#pragma once

#include <string>
#include <vector>

#include "generator/driver/diagnostics.h"
#include "ir/stmt.h"

namespace heddle {

// Whether a loop's iterations may run in any order, if arrays with different names do not overlap.
struct LoopVerdict {
  std::vector<Note> obstacles;        // Why not. Empty for a parallel loop.
  std::vector<ir::Expr> assumptions;  // About sizes; the launcher must test them.

  // No variable and no fixed cell stands in the way, only subscripts that might meet.
  bool is_only_suspected = false;

  bool is_parallel() const { return obstacles.empty(); }
};

// Judges the ForLoop `loop`, which stands somewhere in `region`, for any one iteration of the loops
// around it. No other loop of the region may have its counter.
LoopVerdict judge_loop(const ir::Block& region, const ir::Stmt& loop);

// A loop's counter as the user named it, though the loop may now count its trips instead.
std::string counter_name(const ir::Var& counter);

}  // namespace heddle
