#include "generator/analysis/integers/small_values.h"

#include <algorithm>
#include <cstdlib>

#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int64_t largest_coefficient = 1 << 16;

bool is_narrow(const Type& type) { return type.element_bytes() < index_type.element_bytes(); }

// Whether the bound might be small though the variable is not.
bool hides(const Expr& bound, const Var& var) {
  using enum BinaryOp;
  return any_expr(bound, [&](const Expr& node) {
    if (node.as<Select>() || node.as<Load>() || node.as<Unary>() || is_narrow(node.type()) ||
        as_binary(node, Min, Mod)) {
      return uses(node, var);
    }
    return node.as<Binary>() && !as_binary(node, Add, Mul, Max) &&
           uses(node.as<Binary>()->right, var);
  });
}

}  // namespace

Expr is_far_from_limits(const Expr& value) {
  const Expr is_low = less(value, constant(value.type(), small_limit));
  if (!value.type().is_signed()) return is_low;
  return all_of({less(constant(value.type(), -small_limit), value), is_low});
}

void SmallValues::learn_from(const ForLoop& loop) {
  add(loop.counter);
  VarSet wide = used_vars(loop.begin + loop.end);
  std::erase_if(wide, [&](const auto& it) { return is_narrow(it.second.type) || has(it.second); });
  if (wide.size() != 1) return;
  const Var& size = wide.begin()->second;
  if (!uses(loop.begin, size) && !hides(loop.end, size)) add(size);
}

bool SmallValues::has(const Polynomial& value) const {
  return std::ranges::all_of(value.terms(), [&](const auto& it) { return has_term(it); });
}

bool SmallValues::has_term(const Polynomial::Term& term) const {
  if (term.factors.empty()) return true;
  const auto is_data = [&](const Expr& it) { return !as_variable(it) || !has(*as_variable(it)); };
  return std::abs(term.coefficient) <= largest_coefficient && term.factors.size() <= 2 &&
         std::ranges::count_if(term.factors, is_data) <= 1 &&
         std::ranges::all_of(term.factors, [&](const Expr& it) { return has_factor(it); });
}

bool SmallValues::has_factor(const Expr& factor) const {
  if (const auto* it = factor.as<Cast>(); it && !it->operand.type().is_float()) {
    if (is_narrow(it->operand.type())) return true;
  }
  if (const Var* var = as_variable(factor)) return has(*var);
  const auto* it = factor.as<Binary>();
  return it && it->op >= BinaryOp::Div && it->op != BinaryOp::ShiftLeft &&
         has(Polynomial(it->left)) && has(Polynomial(it->right));
}

std::optional<SmallValues::Parts> SmallValues::parts_of(const Polynomial& value) const {
  Parts parts;
  for (const Polynomial::Term& term : value.terms()) {
    if (has_term(term)) {
      parts.small = parts.small + Polynomial(term);
      continue;
    }
    if (parts.large || std::abs(term.coefficient) != 1 || term.factors.size() != 1) return {};
    parts.sign = term.coefficient;
    parts.large = term.factors.front();
  }
  return parts;
}

bool SmallValues::is_safe(const Polynomial& value) const {
  const auto parts = parts_of(value);
  return parts && (!parts->large || (parts->sign > 0 && parts->small == 0));
}

Expr SmallValues::spelled(const Polynomial& value) const {
  const auto parts = parts_of(value);
  if (!parts) return {};
  if (!parts->large || std::ssize(value.terms()) <= (parts->sign > 0 ? 2 : 1))
    return value.to_expr();
  const Expr small = parts->small.to_expr();
  return parts->sign > 0 ? parts->large + small : small - parts->large;
}

Expr SmallValues::compared(BinaryOp op, const Polynomial& gap) const {
  const auto parts = parts_of(gap);
  if (!parts) return {};
  if (parts->sign > 0) return binary(op, parts->large, (0 - parts->small).to_expr());
  return binary(op, parts->small.to_expr(), parts->large ? parts->large : constant(index_type, 0));
}

}  // namespace heddle
