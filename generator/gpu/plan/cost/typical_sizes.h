// Sizes at which to judge code whose arguments nobody has given.
#pragma once

#include <optional>
#include <vector>

#include "generator/gpu/plan/cost/sizes.h"
#include "generator/target/thresholds/cost.h"

namespace heddle::cost {

// A variable is large if it lengthens a loop or is a pitch, and all large ones are equal. The rest
// are small: the sides of windows, strides and offsets.
class TypicalSizes {
 public:
  // Of the free integers of a kernel's or a launcher's `code`, but for those that `given` knows.
  TypicalSizes(ir::Block code, Sizes given, int64_t small = thresholds::typical_window);

  const Sizes& usual() const { return usual_; }

  // Sizes near the usual ones under which no test fails, if the search finds any. The tests may use
  // the variables that `launcher` declares.
  std::optional<Sizes> passing(const std::vector<ir::Expr>& tests, const ir::Block& launcher) const;

 private:
  Sizes scaled(Sizes sizes, const ir::VarSet& large) const;

  ir::Block code_;
  Sizes usual_;
  ir::VarSet open_, large_;
};

}  // namespace heddle::cost
