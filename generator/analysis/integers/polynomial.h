#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "ir/expr.h"

namespace heddle {

// An integer expression multiplied out. Its factors, all of index_type, are whatever is not a sum
// or a product: variables, loads, quotients. Terms keep the order in which they first appeared.
class Polynomial {
 public:
  struct Term {
    int64_t coefficient = 1;
    std::vector<ir::Expr> factors;

    bool same_factors(const Term& other) const;
  };

  Polynomial() = default;
  Polynomial(int64_t value);  // NOLINT(google-explicit-constructor): a number is a polynomial.
  explicit Polynomial(Term term);
  explicit Polynomial(const ir::Expr& expr);

  const std::vector<Term>& terms() const { return terms_; }
  std::optional<int64_t> as_constant() const;
  size_t degree() const;
  bool uses(const ir::Var& var) const;
  ir::Expr to_expr() const;

  // The c of c * factor + rest, or nothing if `factor` is raised to a higher power.
  std::optional<Polynomial> coefficient_of(const ir::Expr& factor) const;

  // How much the value grows when `var` grows by one, or nothing if that depends on `var`.
  std::optional<Polynomial> slope(const ir::Var& var) const;

  std::optional<int64_t> stride(const ir::Var& var) const;  // The slope, if it is a constant.

  Polynomial terms_where(const std::function<bool(const Term&)>& test) const;

  bool operator==(const Polynomial& other) const;
  friend Polynomial operator+(Polynomial left, const Polynomial& right);
  friend Polynomial operator-(const Polynomial& left, const Polynomial& right);
  friend Polynomial operator*(const Polynomial& left, const Polynomial& right);

 private:
  void add(const Term& term);

  std::vector<Term> terms_;
};

// The variable that a factor is, widened or not.
const ir::Var* as_variable(const ir::Expr& factor);

// `expr` with like terms collected wherever that makes it shorter.
ir::Expr collect_terms(const ir::Expr& expr);

}  // namespace heddle
