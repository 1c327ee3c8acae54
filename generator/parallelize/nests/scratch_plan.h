// Scratch arrays with a cell for each iteration of some loops.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/integers/domain.h"

namespace heddle {

// Numbers the iterations of some loops in their order, within the box around them.
struct Slots {
  Polynomial slot;
  std::vector<Polynomial> extents;

  void add(const Polynomial& offset, const Polynomial& extent);
  Polynomial count() const;
};

std::optional<Slots> slots_for(const std::vector<ir::ForLoop>& loops, Domain domain);

// Safe to evaluate anywhere.
ir::Expr value_of(const Polynomial& value);

class ScratchPlan {
 public:
  // An array with the name and the scalars of `like`.
  ir::Var allocate(const ir::Var& like, const Slots& slots);
  void require(const ir::Expr& condition);
  // For the launcher: no array is empty, nor are all too large.
  std::vector<ir::Expr> conditions() const;
  ir::Expr bytes() const { return value_of(bytes_); }

  ir::Block allocations;

 private:
  std::vector<ir::Expr> conditions_;
  Polynomial bytes_;
};

}  // namespace heddle
