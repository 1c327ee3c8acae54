#pragma once

#include <memory>
#include <vector>

#include "generator/analysis/integers/polynomial.h"
#include "ir/stmt.h"
#include "ir/uses.h"

namespace heddle {

// What is known at one place inside a region about the counters of the loops around it. A value
// that the region neither computes nor loads is a parameter: the launcher knows it.
class Domain {
 public:
  explicit Domain(const ir::Block& region);

  Domain inside(const ir::ForLoop& loop) const;
  // In a While that only ever moves `counter` one way from `start`.
  Domain stepping(const ir::Var& counter, const ir::Expr& start, bool is_rising) const;
  Domain given(const ir::Expr& condition, bool holds) const;

  // In a region that has gained the variables of `block`.
  Domain computing(const ir::Block& block) const;

  // Keeps only the facts that `other` has too.
  Domain shared_with(const Domain& other) const;

  const std::vector<ir::Var>& counters() const { return counters_; }  // Outermost first.
  const std::vector<Polynomial>& facts() const { return facts_; }     // Each is at least zero.

  // Whether only counters and parameters decide the value.
  bool is_static(const ir::Expr& expr) const;
  bool is_parameter(const ir::Expr& expr) const;

 private:
  void add_at_most(const ir::Expr& low, const ir::Expr& high, int64_t gap);

  std::shared_ptr<const ir::VarSet> computed_;  // By the region, counters included.
  std::vector<ir::Var> counters_;
  std::vector<Polynomial> facts_;
};

}  // namespace heddle
