#pragma once

#include <optional>
#include <vector>

#include "ir/names.h"

namespace heddle {

// A reduction over some of the iterations, into variables of its own: a thread's, a part's or a
// step's. Taking the partials of consecutive runs in, in order, gives what the whole would.
class Partial {
 public:
  Partial(ir::Reduce reduce, ir::Names& names, const char* suffix = "part");

  const std::vector<ir::Var>& vars() const { return vars_; }

  // Declares the variables, as if no iteration had run.
  ir::Block start() const;

  // The block with its updates of the original cells going to the variables, by `op` if it is set.
  ir::Block redirect(const ir::Block& block, std::optional<ir::ReduceOp> op = {}) const;
  ir::Block around(const ir::Block& block, std::optional<ir::ReduceOp> op = {}) const;  // Both.

  // Takes values that the variables ended with into the original cells. A cell in memory is left
  // alone where they would change nothing, since the C may not have touched it either.
  ir::Block take_in(const std::vector<ir::Expr>& values) const;
  ir::Block take_in() const;

 private:
  bool has_flags() const { return vars_.size() > reduce_.cells.size(); }

  ir::Reduce reduce_;
  // One for each cell and, where the values do not show it, one that says whether an iteration has
  // won, and whether a NaN has wiped out all before it.
  std::vector<ir::Var> vars_;
};

// The helpers' object that combines an earlier partial with a later one.
ir::Expr combiner_for(ir::ReduceOp op);

// What `earlier` leaves in the cell, as an expression that still has that value, or as a constant.
// Either may be empty.
ir::Expr value_in(const ir::Expr& cell, const ir::Block& earlier);
ir::Expr constant_in(const ir::Expr& cell, const ir::Block& earlier);

}  // namespace heddle
