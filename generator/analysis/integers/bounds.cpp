#include "generator/analysis/integers/bounds.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "generator/target/thresholds/budgets.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Values that a factor is known to lie between. Any one of each list would do.
struct Limits {
  std::vector<Polynomial> lower, upper;
};

Side opposite(Side side) { return side == Side::Upper ? Side::Lower : Side::Upper; }

std::optional<int64_t> least_value(const Expr& factor, const Domain& domain) {
  std::optional<int64_t> least;
  const auto* widened = factor.as<Cast>();
  if ((widened && holds_all_values(index_type, widened->operand.type()) &&
       !widened->operand.type().is_signed()) ||
      as_call(factor, Intrinsic::Abs) || evaluate(factor) >= 0) {
    least = 0;
  }
  for (const Polynomial& fact : domain.facts()) {
    if (const auto value = (Polynomial(factor) - fact).as_constant()) {
      least = std::max(least.value_or(*value), *value);
    }
  }
  return least;
}

// Counts each factor from its least value. If no coefficient is then negative, nor is the sum.
bool is_sum_of_nonnegatives(const Polynomial& value, const Domain& domain) {
  Polynomial shifted;
  for (const auto& term : value.terms()) {
    Polynomial product = term.coefficient;
    for (const Expr& factor : term.factors) {
      const auto least = least_value(factor, domain);
      if (!least) return false;
      product = product * (Polynomial(factor) + *least);
    }
    shifted = shifted + product;
  }
  return std::ranges::all_of(shifted.terms(),
                             [](const auto& term) { return term.coefficient > 0; });
}

bool reaches(const Polynomial& a, const Polynomial& b, const Domain& domain, Side side) {
  return proves_nonnegative(side == Side::Upper ? a - b : b - a, domain);
}

// The greater of two values for the upper side, and the lesser for the lower.
Polynomial further(const Polynomial& a, const Polynomial& b, const Domain& domain, Side side) {
  if (reaches(a, b, domain, side)) return a;
  if (reaches(b, a, domain, side)) return b;
  return Polynomial(
      binary(side == Side::Upper ? BinaryOp::Max : BinaryOp::Min, a.to_expr(), b.to_expr()));
}

std::optional<Polynomial> bound_of_quotient(const Binary& it, const Domain& domain, Side side) {
  const Polynomial divisor(it.right);
  if (!domain.is_parameter(it.right)) return {};
  const auto divided = [&](Side end) -> std::optional<Polynomial> {
    const auto dividend = bound(Polynomial(it.left), domain, end);
    if (!dividend) return {};
    return Polynomial(simplify(binary(it.op, dividend->to_expr(), divisor.to_expr())));
  };
  const auto near = divided(side);
  if (it.op == BinaryOp::ShiftRight || proves_nonnegative(divisor, domain)) return near;
  const auto far = divided(opposite(side));
  return near && far ? std::optional(further(*near, *far, domain, side)) : std::nullopt;
}

std::optional<Polynomial> bound_of_remainder(const Binary& it, const Domain& domain, Side side) {
  if (!domain.is_parameter(it.right)) return {};
  const Polynomial most = absolute(Polynomial(it.right), domain) - 1;
  if (side == Side::Upper) return most;
  const auto least = bound(Polynomial(it.left), domain, side);
  if (!least) return 0 - most;
  if (proves_nonnegative(*least, domain)) return 0;
  return further(further(*least, 0, domain, side), 0 - most, domain, Side::Upper);
}

std::optional<Polynomial> bound_of_extreme(const Binary& it, const Domain& domain, Side side) {
  const Side picks = it.op == BinaryOp::Max ? Side::Upper : Side::Lower;
  const auto left = bound(Polynomial(it.left), domain, side);
  const auto right = bound(Polynomial(it.right), domain, side);
  if (left && right) return further(*left, *right, domain, picks);
  if (picks == side) return {};
  return left ? left : right;
}

// Masking only clears bits, so the result lies between zero and any operand that is not negative.
std::optional<Polynomial> bound_of_mask(const Binary& it, const Domain& domain, Side side) {
  std::optional<Polynomial> tightest;
  for (const Polynomial& operand : {Polynomial(it.left), Polynomial(it.right)}) {
    if (!never_negative(operand, domain)) continue;
    if (side == Side::Lower) return 0;
    const auto most = bound(operand, domain, side);
    if (most) tightest = tightest ? further(*tightest, *most, domain, Side::Lower) : *most;
  }
  return tightest;
}

// Of a factor that is neither a counter nor a parameter.
std::optional<Polynomial> bound_of_factor(Expr factor, const Domain& domain, Side side) {
  if (const auto* it = factor.as<Cast>(); it && holds_all_values(index_type, it->operand.type())) {
    factor = Expr(it->operand);
  }
  if (!factor.type().is_signed()) return {};
  if (const auto* it = factor.as<Select>()) {
    return bound({{Polynomial(it->if_true), domain.given(it->condition, true)},
                  {Polynomial(it->if_false), domain.given(it->condition, false)}},
                 side);
  }
  const auto* it = factor.as<Binary>();
  if (!it) return {};
  switch (it->op) {
    case BinaryOp::Div:
    case BinaryOp::ShiftRight: return bound_of_quotient(*it, domain, side);
    case BinaryOp::Mod: return bound_of_remainder(*it, domain, side);
    case BinaryOp::Min:
    case BinaryOp::Max: return bound_of_extreme(*it, domain, side);
    case BinaryOp::BitAnd: return bound_of_mask(*it, domain, side);
    default: return {};
  }
}

// From the facts in which this counter is the innermost.
Limits limits_of_counter(size_t depth, const Domain& domain) {
  const std::vector<Var>& counters = domain.counters();
  const Polynomial counter(counters[depth]);
  Limits limits;
  for (const Polynomial& fact : domain.facts()) {
    const int64_t sign = fact.stride(counters[depth]).value_or(0);
    const bool has_inner =
        std::any_of(counters.begin() + static_cast<ptrdiff_t>(depth) + 1, counters.end(),
                    [&](const Var& it) { return fact.uses(it); });
    if (has_inner) continue;
    if (sign == 1 && limits.lower.size() < thresholds::most_limits)
      limits.lower.push_back(counter - fact);
    if (sign == -1 && limits.upper.size() < thresholds::most_limits)
      limits.upper.push_back(counter + fact);
  }
  return limits;
}

// From its form, and from guards that compare it with parameters.
Limits limits_of_factor(const Expr& factor, const Domain& domain) {
  Limits limits;
  if (auto low = bound_of_factor(factor, domain, Side::Lower)) limits.lower.push_back(*low);
  if (auto high = bound_of_factor(factor, domain, Side::Upper)) limits.upper.push_back(*high);
  for (const Polynomial& fact : domain.facts()) {
    const Polynomial below = Polynomial(factor) - fact;
    const Polynomial above = Polynomial(factor) + fact;
    if (domain.is_parameter(below.to_expr())) limits.lower.push_back(below);
    if (domain.is_parameter(above.to_expr())) limits.upper.push_back(above);
  }
  return limits;
}

// A value that is linear in `factor` is most extreme at one of the factor's limits.
std::optional<Polynomial> eliminate(const Polynomial& value, const Expr& factor,
                                    const Limits& limits, const Domain& domain, Side side) {
  const auto slope = value.coefficient_of(factor);
  if (!slope) return {};
  const Polynomial rest = value - *slope * Polynomial(factor);
  const auto at = [&](Side end, const Polynomial& offset) {
    std::optional<Polynomial> tightest;
    for (const Polynomial& limit : end == Side::Upper ? limits.upper : limits.lower) {
      const auto one = bound(*slope * limit + offset, domain, side);
      if (one) tightest = tightest ? further(*tightest, *one, domain, opposite(side)) : *one;
    }
    return tightest;
  };
  if (never_negative(*slope, domain)) return at(side, rest);
  if (never_negative(0 - *slope, domain)) return at(opposite(side), rest);
  const auto low = at(Side::Lower, 0);
  const auto high = at(Side::Upper, 0);
  const auto others = bound(rest, domain, side);
  if (!low || !high || !others) return {};
  return further(*low, *high, domain, side) + *others;
}

// Those that are neither counters nor parameters.
std::vector<Expr> irregular_factors(const Polynomial& value, const Domain& domain) {
  std::vector<Expr> factors;
  for (const auto& term : value.terms()) {
    std::ranges::copy_if(term.factors, std::back_inserter(factors), [&](const Expr& factor) {
      return !domain.is_parameter(factor) && !(as_variable(factor) && domain.is_static(factor));
    });
  }
  return factors;
}

// The value moved to where a fact is tight, for each fact that holds this counter and its start.
std::vector<Polynomial> ends_of_steps(const Polynomial& value, const Var& counter,
                                      const Domain& domain, Side side) {
  std::vector<Polynomial> ends;
  if (std::abs(value.slope(counter).value_or(0).as_constant().value_or(0)) < 2) return ends;
  for (const Polynomial& fact : domain.facts()) {
    const Polynomial end = side == Side::Upper ? value + fact : value - fact;
    // Bounding an inner counter that the fact brings in could lead back to this value.
    const bool gains_inner =
        std::any_of(std::ranges::find(domain.counters(), counter), domain.counters().end(),
                    [&](const Var& it) { return end.uses(it) && !value.uses(it); });
    if (!end.uses(counter) && !gains_inner &&
        irregular_factors(end, domain).size() < irregular_factors(value, domain).size())
      ends.push_back(end);
  }
  return ends;
}

// Bounding a counter's start apart from its trips would lose up to a step.
std::optional<Polynomial> bound_of_steps(const Polynomial& value, const Domain& domain, Side side) {
  std::optional<Polynomial> tightest;
  for (const Var& counter : domain.counters()) {
    for (const Polynomial& end : ends_of_steps(value, counter, domain, side)) {
      const auto one = bound(end, domain, side);
      if (one) tightest = tightest ? further(*tightest, *one, domain, opposite(side)) : *one;
    }
  }
  return tightest;
}

}  // namespace

bool steps_from_irregular_start(const Polynomial& value, const Var& counter, const Domain& domain) {
  return !ends_of_steps(value, counter, domain, Side::Upper).empty();
}

std::optional<Polynomial> bound(const Polynomial& value, const Domain& domain, Side side) {
  if (const std::vector<Expr> factors = irregular_factors(value, domain); !factors.empty()) {
    if (auto stepped = bound_of_steps(value, domain, side)) return stepped;
    return eliminate(value, factors[0], limits_of_factor(factors[0], domain), domain, side);
  }
  for (size_t depth = domain.counters().size(); depth-- > 0;) {
    const Var& counter = domain.counters()[depth];
    if (value.uses(counter)) {
      return eliminate(value, cast(index_type, counter), limits_of_counter(depth, domain), domain,
                       side);
    }
  }
  return value;
}

std::optional<Polynomial> bound(const std::vector<PlacedValue>& values, Side side) {
  Domain everywhere = values.front().domain;
  for (const PlacedValue& it : values) everywhere = everywhere.shared_with(it.domain);

  // A new bound is not needed if a kept one covers it in its own domain. A kept one may be covering
  // others, so it gives way only under the facts that all share.
  std::vector<Polynomial> kept;
  for (const PlacedValue& it : values) {
    const auto one = bound(it.value, it.domain, side);
    if (!one) return {};
    const auto covers = [&](const Polynomial& old) { return reaches(old, *one, it.domain, side); };
    if (std::ranges::any_of(kept, covers)) continue;
    std::erase_if(kept,
                  [&](const Polynomial& old) { return reaches(*one, old, everywhere, side); });
    kept.push_back(*one);
  }
  Polynomial all = kept.front();
  for (const Polynomial& one : kept) all = further(all, one, everywhere, side);
  return all;
}

bool proves_nonnegative(const Polynomial& value, const Domain& domain) {
  return is_sum_of_nonnegatives(value, domain) ||
         std::ranges::any_of(domain.facts(), [&](const Polynomial& fact) {
           return is_sum_of_nonnegatives(value - fact, domain);
         });
}

bool never_negative(const Polynomial& value, const Domain& domain) {
  const auto least = bound(value, domain, Side::Lower);
  return least && proves_nonnegative(*least, domain);
}

Polynomial absolute(const Polynomial& value, const Domain& domain) {
  if (proves_nonnegative(value, domain)) return value;
  return Polynomial(call(index_type, Intrinsic::Abs, {value.to_expr()}));
}

Expr without_traps(const Expr& expr) {
  return rewrite_exprs(expr, [](const Expr& node) {
    const auto* it = as_binary(node, BinaryOp::Div, BinaryOp::Mod);
    if (!it || !node.type().is_integer() || constant_value(it->right)) return node;
    const Expr zero = constant(node.type(), 0);
    return select(binary(BinaryOp::Equal, it->right, zero), zero, node);
  });
}

Expr at_most(const Polynomial& low, const Polynomial& high) {
  const Polynomial more = (high - low).terms_where([](auto& it) { return it.coefficient > 0; });
  const Polynomial fewer = more - (high - low);
  const bool strict =
      std::ranges::any_of(fewer.terms(), [](auto& it) { return it.factors.empty(); });
  return simplify(without_traps(binary(strict ? BinaryOp::Greater : BinaryOp::GreaterEqual,
                                       more.to_expr(), (fewer - (strict ? 1 : 0)).to_expr())));
}

}  // namespace heddle
