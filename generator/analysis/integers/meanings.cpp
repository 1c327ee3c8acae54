#include "generator/analysis/integers/meanings.h"

#include <algorithm>
#include <bit>

#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// A disjunction. In each case, none of the values is negative.
using Cases = std::vector<std::vector<Polynomial>>;

Cases always() { return Cases(1); }

Cases any_of(Cases some, const Cases& others) {
  some.insert(some.end(), others.begin(), others.end());
  return some;
}

Cases both_of(const Cases& some, const Cases& others) {
  if (some.size() * others.size() > thresholds::most_fact_cases) return some;
  Cases product;
  for (const auto& one : some) {
    for (const auto& other : others) {
      product.push_back(one);
      product.back().insert(product.back().end(), other.begin(), other.end());
    }
  }
  return product;
}

Cases is_zero(const Polynomial& value) { return {{value, 0 - value}}; }

Cases cases_of_comparison(const Binary& it, bool holds) {
  const Polynomial gap = Polynomial(it.right) - Polynomial(it.left);
  const Cases below = {{gap - 1}};
  const Cases above = {{-1 - gap}};
  switch (holds ? it.op : opposite(it.op)) {
    case BinaryOp::Less: return below;
    case BinaryOp::LessEqual: return {{gap}};
    case BinaryOp::Greater: return above;
    case BinaryOp::GreaterEqual: return {{0 - gap}};
    case BinaryOp::Equal: return is_zero(gap);
    default: return any_of(below, above);
  }
}

// They include every case in which the condition has this value, and may include more.
Cases cases_of(const Expr& condition, bool holds) {
  if (const auto value = constant_value(condition))
    return (*value != 0) == holds ? always() : Cases{};
  if (const auto* negation = condition.as<Unary>()) return cases_of(negation->operand, !holds);
  const auto* it = condition.as<Binary>();
  if (!it) return always();
  if (it->op != BinaryOp::And && it->op != BinaryOp::Or)
    return it->left.type().is_signed() ? cases_of_comparison(*it, holds) : always();
  const Cases left = cases_of(it->left, holds);
  const Cases right = cases_of(it->right, holds);
  return (it->op == BinaryOp::And) == holds ? both_of(left, right) : any_of(left, right);
}

Cases rounded_down(const Expr& value, int64_t divisor, const Expr& quotient) {
  const Polynomial rest = Polynomial(value) - Polynomial(quotient) * divisor;
  return {{rest, divisor - 1 - rest}};
}

Cases meaning_of_mask(const Expr& node, const Expr& value, int64_t mask) {
  const auto period = static_cast<uint64_t>(mask < 0 ? -mask : mask + 1);
  if (!std::has_single_bit(period)) return always();
  const auto size = static_cast<int64_t>(period);
  const Expr quotient =
      binary(BinaryOp::ShiftRight, value, constant(index_type, std::countr_zero(period)));
  const Polynomial high = Polynomial(quotient) * size;
  return both_of(rounded_down(value, size, quotient),
                 is_zero(Polynomial(node) - (mask < 0 ? high : Polynomial(value) - high)));
}

Cases meaning_of_quotient(const Binary& it) {
  const Polynomial dividend(it.left);
  const Polynomial divisor(it.right);
  const Polynomial quotient(it.left / it.right);
  const Polynomial rest = dividend - quotient * divisor;
  return {{0 - divisor},
          {dividend, quotient, rest, divisor - 1 - rest},
          {-1 - dividend, 0 - quotient, 0 - rest, divisor - 1 + rest}};
}

bool is_wrap(const Expr& node) {
  const auto* it = node.as<Binary>();
  return it && it->op == BinaryOp::Mod && node.type() == index_type &&
         constant_value(it->right) != 2;
}

// A remainder of what is less than two periods, as where a neighbour wraps around.
Cases meaning_of_wrap(const Expr& node) {
  const Polynomial value(node.as<Binary>()->left);
  const Polynomial period(node.as<Binary>()->right);
  return any_of({{-1 - value}, {value - period * 2}},
                any_of(both_of({{value, period - 1 - value}}, is_zero(value - Polynomial(node))),
                       both_of({{value - period, period * 2 - 1 - value}},
                               is_zero(value - period - Polynomial(node)))));
}

// What ties a factor of a polynomial to its operands. IntegerSystem knows constant divisors.
Cases meaning_of(const Expr& node) {
  if (const Expr choice = as_choice(node)) {
    const Select& it = *choice.as<Select>();
    const auto is = [&](const Expr& value) {
      return is_zero(Polynomial(node) - Polynomial(value));
    };
    return any_of(both_of(cases_of(it.condition, true), is(it.if_true)),
                  both_of(cases_of(it.condition, false), is(it.if_false)));
  }
  const auto* it = node.as<Binary>();
  if (!it || node.type() != index_type) return always();
  constexpr int most_bits = 30;
  const auto right = constant_value(it->right);
  if (!right && it->op == BinaryOp::Mul && !constant_value(it->left))
    return {{-1 - Polynomial(it->left)}, {-1 - Polynomial(it->right)}, {Polynomial(node)}};
  if (!right)
    return it->op == BinaryOp::Div || it->op == BinaryOp::Mod ? meaning_of_quotient(*it) : always();
  if (it->op == BinaryOp::ShiftRight && *right >= 0 && *right < most_bits)
    return rounded_down(it->left, int64_t{1} << *right, node);
  if (it->op == BinaryOp::BitAnd && *right > -(1 << most_bits) && *right < (1 << most_bits))
    return meaning_of_mask(node, it->left, *right);
  return always();
}

}  // namespace

Expr as_choice(const Expr& expr) {
  if (expr.type() != index_type) return {};
  if (expr.as<Select>()) return expr;
  const auto* it = as_binary(expr, BinaryOp::Min, BinaryOp::Max);
  if (!it) return {};
  const BinaryOp test = it->op == BinaryOp::Min ? BinaryOp::LessEqual : BinaryOp::GreaterEqual;
  return select(binary(test, it->left, it->right), it->left, it->right);
}

const Binary* as_parity(const Expr& value) {
  if (const auto* it = value.as<Cast>(); it && value.type().is_integer())
    return as_parity(it->operand);
  const auto* it = value.as<Binary>();
  const bool is_so = it && ((it->op == BinaryOp::Mod && constant_value(it->right) == 2) ||
                            (it->op == BinaryOp::BitAnd && constant_value(it->right) == 1));
  return is_so ? it : nullptr;
}

bool is_unsigned_variable(const Expr& node) {
  const auto* widened = node.as<Cast>();
  return widened && node.type() == index_type && widened->operand.as<Var>() &&
         !widened->operand.type().is_signed();
}

void require_condition(const Expr& condition, IntegerSystem& system) {
  system.require_any(cases_of(condition, true));
}

void require_meanings(const std::vector<Expr>& values, IntegerSystem& system,
                      Remainders remainders) {
  std::vector<Expr> known;
  for (const Expr& value : values) {
    visit_exprs(value, [&](const Expr& node) {
      if (std::ranges::find(known, node) != known.end()) return;
      const Cases meaning = is_unsigned_variable(node) ? Cases{{Polynomial(node)}}
                            : remainders == Remainders::Wraps && is_wrap(node)
                                ? meaning_of_wrap(node)
                                : meaning_of(node);
      if (meaning == always()) return;
      known.push_back(node);
      system.require_any(meaning);
    });
  }
}

}  // namespace heddle
