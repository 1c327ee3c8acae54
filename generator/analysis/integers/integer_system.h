#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "generator/analysis/integers/polynomial.h"

namespace heddle {

// Constraints on integers, solved by isl. Each distinct product of factors is one unknown, which
// can only admit more solutions; division by a positive constant is exact.
class IntegerSystem {
 public:
  void require_nonnegative(const Polynomial& value);
  void require_zero(const Polynomial& value);
  // For at least one of the lists, none of its values is negative.
  void require_any(const std::vector<std::vector<Polynomial>>& cases);

  // Also true when isl runs out of its budget.
  bool may_have_solution() &&;

 private:
  // A constant, then a coefficient for each unknown up to the last in use.
  using Row = std::vector<int64_t>;
  struct Case {
    std::vector<Row> zero;
    std::vector<Row> nonnegative;
  };

  Row row_of(const Polynomial& value);
  size_t unknown_for(const Polynomial::Term& term);
  void define_division(const ir::Expr& factor);

  void tie_equal_quotients();

  std::vector<ir::Expr> divisions_;  // By run-time values.
  std::vector<Polynomial::Term> unknowns_;
  Case always_;
  std::vector<std::vector<Case>> choices_;  // One case of each holds.
};

// The isl in use, which must be the one that heddle links and not the copy inside libLLVM.
std::string linked_isl_version();

}  // namespace heddle
