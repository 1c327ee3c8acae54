// Several loops with fixed bounds as one, the innermost changing fastest.
#pragma once

#include <vector>

#include "ir/names.h"
#include "ir/rewrite.h"

namespace heddle {

class FlatLoop {
 public:
  // Each of `loops` has at least one trip, unless `may_be_empty`.
  FlatLoop(std::vector<ir::ForLoop> loops, bool may_be_empty, ir::Names& names);

  const ir::ForLoop& loop() const { return flat_; }

  // In terms of the new counter. A subscript that runs on from row to row needs no division.
  ir::Expr rewritten(const ir::Expr& expr) const;
  ir::Block rewritten(const ir::Block& block) const;

 private:
  ir::Expr followed(const ir::Expr& subscript) const;
  ir::Expr followed(const ir::Load& cell) const;

  std::vector<ir::ForLoop> loops_;
  ir::ForLoop flat_;
  ir::Substitution counters_;
};

}  // namespace heddle
