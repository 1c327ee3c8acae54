#include "generator/analysis/integers/index_facts.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/integers/meanings.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool may_all_hold(const std::vector<Expr>& conditions) {
  IntegerSystem system;
  for (const Expr& condition : conditions) require_condition(condition, system);
  require_meanings(conditions, system);
  return std::move(system).may_have_solution();
}

// Whether the values of this type are those of as_signed, at least modulo 2^64.
bool is_opened(const Type& type) {
  return type.is_signed() || (type.is_integer() && type.scalar == Scalar::U64);
}

}  // namespace

IndexFacts::IndexFacts(const Block& code)
    : assigned_(std::make_shared<const VarSet>(assigned_vars(code))) {}

IndexFacts IndexFacts::inside(const ForLoop& loop) const {
  return beside(loop)
      .given(is_at_least(loop.counter, loop.begin))
      .given(less(loop.counter, loop.end));
}

IndexFacts IndexFacts::inside(const Stmt& stmt) const {
  return stmt.as<ForLoop>() ? inside(*stmt.as<ForLoop>()) : *this;
}

IndexFacts IndexFacts::beside(const ForLoop& loop) const {
  IndexFacts more = *this;
  more.small_values_.learn_from(loop);
  more.small_values_.learn_from({loop.counter, written_out(loop.begin), written_out(loop.end)});
  return more;
}

IndexFacts IndexFacts::given(const Expr& condition) const {
  IndexFacts more = *this;
  if (is_fixed(condition)) more.conditions_.push_back(condition);
  return more;
}

void IndexFacts::learn_from(const Stmt& stmt) {
  const auto* it = stmt.as<Declare>();
  if (!it || !it->value || !it->var.type.is_integer()) return;
  if (!is_fixed(it->var) || !is_fixed(it->value)) return;
  const Expr value = written_out(it->value);
  if (node_count(value) <= thresholds::most_value_nodes) values_[it->var.name] = value;
}

void IndexFacts::learn_assignments(const Block& code) {
  assigned_ = std::make_shared<const VarSet>(united(assigned_vars(code), *assigned_));
}

bool IndexFacts::is_small(const Var& var) const {
  if (small_values_.has(var)) return true;
  if (!values_.contains(var.name)) return false;
  const Expr value = as_signed(values_.at(var.name));
  return small_values_.has(Polynomial(value)) && is_nonnegative(value);
}

bool IndexFacts::is_fixed(const Expr& expr) const {
  return !contains_expr<Load>(expr) && !uses_any(expr, *assigned_);
}

bool IndexFacts::rule_out(const Expr& condition) const {
  if (!is_fixed(condition)) return false;
  // Each condition is opened with the help of those before it.
  IndexFacts opened = *this;
  opened.conditions_.clear();
  for (const Expr& fact : given(condition).conditions_)
    opened.conditions_.push_back(opened.as_signed(written_out(fact)));
  return !may_all_hold(opened.conditions_);
}

bool IndexFacts::prove(const Expr& condition) const {
  return rule_out(unary(UnaryOp::Not, condition));
}

Expr IndexFacts::plain(const Expr& value) const {
  return collect_terms(
      rewrite_exprs(as_signed(value), [&](const Expr& it) { return decided(it); }));
}

Expr IndexFacts::decided(const Expr& expr) const {
  const Expr choice = as_choice(expr);
  if (!choice) return expr;
  const Select& it = *choice.as<Select>();
  const auto always_gives = [&](const Expr& value) {
    return prove(binary(BinaryOp::Equal, expr, value));
  };
  if (always_gives(it.if_true)) return it.if_true;
  return always_gives(it.if_false) ? it.if_false : expr;
}

bool IndexFacts::is_nonnegative(const Expr& value) const {
  return is_unsigned_variable(value) || constant_value(value).value_or(-1) >= 0 ||
         prove(is_at_least(value, constant(index_type, 0)));
}

// An integer comes out with index_type, and a condition as a condition.
Expr IndexFacts::as_signed(const Expr& expr) const {
  const auto opened = [&](const Expr& operand) { return as_signed(operand); };
  const Type& type = expr.type();
  if (const auto* it = expr.as<Binary>(); it && (is_opened(it->left.type()) || type.is_bool()))
    return as_signed(expr, *it);
  if (type.is_bool()) return expr.as<Unary>() ? map_operands(expr, opened) : expr;
  if (const auto* it = expr.as<Select>())
    return select(opened(it->condition), opened(it->if_true), opened(it->if_false));
  if (const auto* it = expr.as<Cast>(); it && it->operand.type().is_integer()) {
    if (type.element_bytes() == index_type.element_bytes() ||
        holds_all_values(type, it->operand.type())) {
      return opened(it->operand);
    }
  }
  return simplify(cast(index_type, expr));
}

Expr IndexFacts::as_signed(const Expr& expr, const Binary& it) const {
  Expr unopened = expr.type().is_bool() ? expr : cast(index_type, expr);
  if (!it.left.type().is_integer() && it.op != BinaryOp::And && it.op != BinaryOp::Or)
    return unopened;
  const Expr left = as_signed(it.left);
  const Expr right = as_signed(it.right);
  if (it.op == BinaryOp::ShiftLeft) {
    const int64_t bits = constant_value(right).value_or(-1);
    return bits >= 0 && bits < 31 ? left * (int64_t{1} << bits) : unopened;
  }
  const bool is_modular = it.op <= BinaryOp::Mul || it.op == BinaryOp::BitAnd;
  const bool needs_signs = it.left.type().scalar == Scalar::U64 && !is_modular;
  if (needs_signs && !(is_nonnegative(left) && is_nonnegative(right))) return unopened;
  return binary(it.op, left, right);
}

Expr is_at_least(const Expr& value, const Expr& least) {
  return binary(BinaryOp::GreaterEqual, value, least);
}

Expr is_within(const Expr& value, const Expr& begin, const Expr& end) {
  return all_of({is_at_least(value, begin), less(value, end)});
}

Expr differ(const Expr& one, const Expr& other) {
  return binary(BinaryOp::Or, all_of({one, unary(UnaryOp::Not, other)}),
                all_of({other, unary(UnaryOp::Not, one)}));
}

}  // namespace heddle
