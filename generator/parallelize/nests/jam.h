// Runs several iterations of a parallel loop in step: that loop moves inside the serial ones.
//
//   sum = 0                       each c: sum[c] = 0
//   for r: sum += x[r][c]    =>   for r: each c: sum[c] += x[r][c]
//   y[c] = sum                    each c: y[c] = sum[c]
//
// The serial loops take the same trips in every iteration, and each iteration keeps its own order,
// so no sum is regrouped. A variable that outlives one of the new loops becomes an array.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "ir/names.h"
#include "ir/uses.h"

namespace heddle {

struct Jam {
  ir::Var counter;     // Of the parallel loop.
  ir::Expr extent;     // How many iterations run in step,
  ir::Expr offset;     // and which of them is in hand, inside `for_each`.
  std::string suffix;  // For the names of the arrays.
  // Whether the block holds a loop that must end up outside the new ones.
  std::function<bool(const ir::Block&)> holds_outer_loop;
  // Runs the block once for each of the iterations.
  std::function<ir::Stmt(const ir::Block&)> for_each;
};

// Nothing if an outer loop or a local array would have to stay inside a new loop.
std::optional<ir::Block> jammed(const ir::Block& body, const Jam& jam, ir::Names& names);

// Variables that may differ between iterations of the loop over `counter`, and that counter.
ir::VarSet varying_vars(const ir::Var& counter, const ir::Block& body);

}  // namespace heddle
