#include "generator/analysis/integers/domain.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

// Equal modulo 2^64 to a u64 such as `i + 1`.
Expr as_signed(const Expr& value) {
  const auto* sum = as_binary(value, BinaryOp::Add, BinaryOp::Sub);
  return simplify(sum && sum->right.as<IntConst>()
                      ? binary(sum->op, as_signed(sum->left), as_signed(sum->right))
                      : cast(index_type, value));
}

}  // namespace

Domain::Domain(const Block& region)
    : computed_(std::make_shared<const VarSet>(computed_vars(region))) {}

Domain Domain::inside(const ForLoop& loop) const {
  Domain inner = *this;
  inner.counters_.push_back(loop.counter);
  inner.add_at_most(loop.begin, loop.counter, 0);
  inner.add_at_most(loop.counter, loop.end, 1);
  inner.add_at_most(loop.begin, loop.end, 1);
  // Of a loop that counts its steps from a start that varies.
  const auto* trips = loop.end.as<Binary>();
  const int64_t step = trips ? constant_value(trips->right).value_or(0) : 0;
  if (step > 1 && trips->op == BinaryOp::Div && constant_value(loop.begin) == 0 &&
      !is_parameter(trips->left))
    inner.add_at_most(Expr(loop.counter) * step, trips->left, step);
  return inner;
}

Domain Domain::stepping(const Var& counter, const Expr& start, bool is_rising) const {
  Domain inner = *this;
  inner.counters_.push_back(counter);
  inner.add_at_most(is_rising ? start : counter, is_rising ? counter : start, 0);
  return inner;
}

Domain Domain::given(const Expr& condition, bool holds) const {
  if (const auto* negation = condition.as<Unary>()) return given(negation->operand, !holds);
  const auto* it = condition.as<Binary>();
  if (!it) return *this;
  if (it->op == (holds ? BinaryOp::And : BinaryOp::Or)) {
    return given(it->left, holds).given(it->right, holds);
  }
  if (const auto* flag = it->left.as<Cast>(); flag && flag->operand.type().is_bool() &&
                                              it->op == BinaryOp::NotEqual &&
                                              constant_value(it->right) == 0)
    return given(flag->operand, holds);
  if (is_ordering(it->op) && it->left.type().scalar == Scalar::U64 && is_static(condition)) {
    // What lies below a value that is known to be small has not wrapped.
    const Expr left = as_signed(it->left);
    const Expr right = as_signed(it->right);
    const bool rises = (it->op == BinaryOp::Less || it->op == BinaryOp::LessEqual) == holds;
    if (never_negative(Polynomial(rises ? right : left), *this))
      return given(binary(it->op, left, right), holds);
  }
  if (!is_comparison(it->op) || !it->left.type().is_signed()) return *this;

  Domain inner = *this;
  const BinaryOp op = holds ? it->op : opposite(it->op);
  if (op == BinaryOp::Equal) {
    inner.add_at_most(it->left, it->right, 0);
    inner.add_at_most(it->right, it->left, 0);
  } else if (is_ordering(op)) {
    const bool rising = op == BinaryOp::Less || op == BinaryOp::LessEqual;
    const bool strict = op == BinaryOp::Less || op == BinaryOp::Greater;
    inner.add_at_most(rising ? it->left : it->right, rising ? it->right : it->left, strict ? 1 : 0);
  } else if (is_static(condition) && !is_parameter(condition)) {
    // What differs from an end of its range lies inside that end.
    const Polynomial gap = Polynomial(it->right) - Polynomial(it->left);
    if (never_negative(gap, *this)) return inner.given(less(it->left, it->right), true);
    if (never_negative(0 - gap, *this)) return inner.given(less(it->right, it->left), true);
  }
  return inner;
}

Domain Domain::computing(const Block& block) const {
  Domain wider = *this;
  wider.computed_ = std::make_shared<const VarSet>(united(computed_vars(block), *computed_));
  return wider;
}

Domain Domain::shared_with(const Domain& other) const {
  Domain shared = *this;
  std::erase_if(shared.facts_, [&](const Polynomial& fact) {
    return std::ranges::find(other.facts_, fact) == other.facts_.end();
  });
  return shared;
}

bool Domain::is_static(const Expr& expr) const {
  VarSet used = used_vars(expr);
  for (const Var& counter : counters_) used.erase(counter.name);
  return !contains_expr<Load>(expr) && !intersect(used, *computed_);
}

bool Domain::is_parameter(const Expr& expr) const {
  return !contains_expr<Load>(expr) && !uses_any(expr, *computed_);
}

// Records low + gap <= high.
void Domain::add_at_most(const Expr& low, const Expr& high, int64_t gap) {
  if (const auto* it = high.as<Binary>(); it && it->op == BinaryOp::Min) {
    add_at_most(low, it->left, gap);
    add_at_most(low, it->right, gap);
  } else if (const auto* it = low.as<Binary>(); it && it->op == BinaryOp::Max) {
    add_at_most(it->left, high, gap);
    add_at_most(it->right, high, gap);
  } else if (is_static(low) && is_static(high)) {
    append_once(facts_, Polynomial(high) - Polynomial(low) - gap);
  }
}

}  // namespace heddle
