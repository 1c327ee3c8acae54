#pragma once

#include <vector>

#include "ir/names.h"

namespace heddle {

// A reduction over some of the iterations, into variables of its own. Taking the partials of
// consecutive runs in, in order, gives what the whole would.
class Partial {
 public:
  // `reduce` does not restart at a NaN.
  Partial(ir::Reduce reduce, ir::Names& names, const char* suffix = "part");

  const std::vector<ir::Var>& vars() const { return vars_; }

  // Declares the variables, as if no iteration had run.
  ir::Block start() const;

  // The block with its updates of the original cells going to the variables.
  ir::Block redirect(const ir::Block& block) const;

  // Takes values that the variables ended with into the original cells. A cell in memory is left
  // alone where they would change nothing, since the C may not have touched it either.
  ir::Block take_in(const std::vector<ir::Expr>& values) const;
  ir::Block take_in() const;

 private:
  bool has_flag() const { return vars_.size() > reduce_.cells.size(); }

  ir::Reduce reduce_;
  // One for each cell and, where an iteration can win with the identity, a flag that one has.
  std::vector<ir::Var> vars_;
};

}  // namespace heddle
