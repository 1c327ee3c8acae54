#include "generator/analysis/integers/polynomial.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

constexpr double largest_coefficient = 0x1p48;

double magnitude(const Polynomial& polynomial) {
  double sum = 0;
  for (const auto& term : polynomial.terms())
    sum += std::abs(static_cast<double>(term.coefficient));
  return sum;
}

std::optional<Polynomial> expand_binary(const Binary& it) {
  if (it.op != BinaryOp::Add && it.op != BinaryOp::Sub && it.op != BinaryOp::Mul) return {};
  const Polynomial left(it.left);
  const Polynomial right(it.right);
  if (it.op != BinaryOp::Mul) {
    if (magnitude(left) + magnitude(right) > largest_coefficient) return {};
    return it.op == BinaryOp::Add ? left + right : left - right;
  }
  if (left.terms().size() * right.terms().size() > thresholds::most_polynomial_terms) return {};
  if (magnitude(left) * magnitude(right) > largest_coefficient) return {};
  return left * right;
}

// Signed arithmetic does not overflow, so it means the same in any wider type.
std::optional<Polynomial> expand(const Expr& expr) {
  if (const auto* number = expr.as<IntConst>(); number && number->name.empty()) {
    const Polynomial value(number->value);
    return magnitude(value) <= largest_coefficient ? std::optional(value) : std::nullopt;
  }
  if (!expr.type().is_signed()) return {};
  if (const auto* it = expr.as<Binary>()) return expand_binary(*it);
  if (const auto* it = expr.as<Unary>(); it && it->op == UnaryOp::Negate) {
    return 0 - Polynomial(it->operand);
  }
  if (const auto* it = expr.as<Cast>(); it && holds_all_values(expr.type(), it->operand.type())) {
    return Polynomial(it->operand);
  }
  return {};
}

Expr product_of(const std::vector<Expr>& factors, int64_t coefficient) {
  Expr product;
  for (const Expr& factor : factors) product = product ? product * factor : factor;
  if (!product) return constant(index_type, coefficient);
  if (coefficient == 1) return product;
  return coefficient == -1 ? unary(UnaryOp::Negate, product) : product * coefficient;
}

int count_operations(const Expr& expr) {
  return count_exprs(expr, [](const Expr& node) { return node.as<Binary>() || node.as<Unary>(); });
}

}  // namespace

bool Polynomial::Term::same_factors(const Term& other) const {
  return std::ranges::is_permutation(factors, other.factors);
}

Polynomial::Polynomial(int64_t value) { add({value}); }

Polynomial::Polynomial(Term term) {
  if (term.coefficient != 0) terms_.push_back(std::move(term));
}

Polynomial::Polynomial(const Expr& expr) {
  std::optional<Polynomial> expanded = expand(expr);
  *this = expanded ? std::move(*expanded) : Polynomial(Term{1, {cast(index_type, expr)}});
}

void Polynomial::add(const Term& term) {
  const auto like =
      std::ranges::find_if(terms_, [&](const Term& t) { return t.same_factors(term); });
  if (like == terms_.end()) {
    if (term.coefficient != 0) terms_.push_back(term);
    return;
  }
  like->coefficient += term.coefficient;
  if (like->coefficient == 0) terms_.erase(like);
}

std::optional<int64_t> Polynomial::as_constant() const {
  if (degree() > 0) return std::nullopt;
  return terms_.empty() ? 0 : terms_.front().coefficient;
}

size_t Polynomial::degree() const {
  size_t degree = 0;
  for (const Term& term : terms_) degree = std::max(degree, term.factors.size());
  return degree;
}

bool Polynomial::uses(const Var& var) const {
  return std::ranges::any_of(terms_, [&](const Term& term) {
    return std::ranges::any_of(term.factors, [&](const Expr& it) { return ir::uses(it, var); });
  });
}

Expr Polynomial::to_expr() const {
  // As people write it: what is added, then what is taken away, then the constant.
  std::vector<Term> ordered;
  for (const int rank : {0, 1, 2}) {
    std::ranges::copy_if(terms_, std::back_inserter(ordered), [&](const Term& term) {
      return rank == (term.factors.empty() ? 2 : static_cast<int>(term.coefficient < 0));
    });
  }
  if (!ordered.empty() && ordered.front().coefficient < 0 && ordered.back().coefficient > 0) {
    std::ranges::rotate(ordered, ordered.end() - 1);
  }
  Expr sum;
  for (const auto& [coefficient, factors] : ordered) {
    if (!sum) {
      sum = product_of(factors, coefficient);
    } else if (coefficient > 0) {
      sum = sum + product_of(factors, coefficient);
    } else {
      sum = sum - product_of(factors, -coefficient);
    }
  }
  return sum ? sum : constant(index_type, 0);
}

std::optional<Polynomial> Polynomial::coefficient_of(const Expr& factor) const {
  Polynomial coefficient;
  for (Term term : terms_) {
    const size_t power = std::erase(term.factors, factor);
    if (power > 1) return std::nullopt;
    if (power == 1) coefficient.add(term);
  }
  return coefficient;
}

std::optional<Polynomial> Polynomial::slope(const Var& var) const {
  auto coefficient = coefficient_of(cast(index_type, var));
  if (!coefficient || coefficient->uses(var)) return std::nullopt;
  if ((*this - *coefficient * Polynomial(var)).uses(var)) return std::nullopt;
  return coefficient;
}

std::optional<int64_t> Polynomial::stride(const Var& var) const {
  const auto step = slope(var);
  return step ? step->as_constant() : std::nullopt;
}

Polynomial Polynomial::terms_where(const std::function<bool(const Term&)>& test) const {
  Polynomial some;
  std::ranges::copy_if(terms_, std::back_inserter(some.terms_), test);
  return some;
}

bool Polynomial::operator==(const Polynomial& other) const {
  return std::ranges::is_permutation(terms_, other.terms_, [](const Term& a, const Term& b) {
    return a.coefficient == b.coefficient && a.same_factors(b);
  });
}

Polynomial operator+(Polynomial left, const Polynomial& right) {
  for (const auto& term : right.terms_) left.add(term);
  return left;
}

Polynomial operator-(const Polynomial& left, const Polynomial& right) { return left + right * -1; }

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
  Polynomial product;
  for (const auto& a : left.terms_) {
    for (const auto& b : right.terms_) {
      // Wraps as the index arithmetic that it stands for would.
      const uint64_t bits =
          static_cast<uint64_t>(a.coefficient) * static_cast<uint64_t>(b.coefficient);
      Polynomial::Term term{static_cast<int64_t>(bits), a.factors};
      term.factors.insert(term.factors.end(), b.factors.begin(), b.factors.end());
      product.add(term);
    }
  }
  return product;
}

const Var* as_variable(const Expr& factor) {
  const auto* widened = factor.as<Cast>();
  return (widened && factor.type() == index_type ? widened->operand : factor).as<Var>();
}

Expr collect_terms(const Expr& expr) {
  return rewrite_exprs(simplify(expr), [](const Expr& node) {
    if (node.type() != index_type || !node.as<Binary>()) return node;
    const Expr collected = Polynomial(node).to_expr();
    return count_operations(collected) < count_operations(node) ? collected : node;
  });
}

}  // namespace heddle
