#include "generator/gpu/tile/range_tests.h"

#include <algorithm>
#include <vector>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Adds values that are all at least 0 just if the condition is as `holds` says. False if there are
// none such that can be worked out in any order.
bool add_margins(const Expr& condition, bool holds, std::vector<Polynomial>& margins) {
  if (const auto* it = condition.as<Unary>())
    return it->op == UnaryOp::Not && add_margins(it->operand, !holds, margins);
  const auto* it = condition.as<Binary>();
  if (!it) return false;
  if (it->op == (holds ? BinaryOp::And : BinaryOp::Or))
    return add_margins(it->left, holds, margins) && add_margins(it->right, holds, margins);
  const bool is_less = it->op == BinaryOp::Less || it->op == BinaryOp::LessEqual;
  const bool is_strict = it->op == BinaryOp::Less || it->op == BinaryOp::Greater;
  if ((!is_less && !is_strict && it->op != BinaryOp::GreaterEqual) ||
      it->left.type() != index_type || contains_expr<Load>(condition) ||
      without_traps(condition) != condition)
    return false;
  const Polynomial rise = Polynomial(it->right) - Polynomial(it->left);
  margins.push_back(rise * (is_less == holds ? 1 : -1) - (is_strict == holds ? 1 : 0));
  return true;
}

Expr joined(const Expr& condition, const VarSet& moving) {
  std::vector<Polynomial> margins;
  if (!add_margins(condition, true, margins)) return condition;
  std::vector<Expr> tests;
  const size_t count = margins.size();
  while (!margins.empty()) {
    const Polynomial low = margins.front();
    margins.erase(margins.begin());
    const auto high = std::ranges::find_if(
        margins, [&](const Polynomial& it) { return !uses_any((low + it).to_expr(), moving); });
    if (high == margins.end()) {
      tests.push_back(at_least(low.to_expr(), 0));
      continue;
    }
    tests.push_back(
        call(bool_type, Intrinsic::InRange, {low.to_expr(), (low + *high + 1).to_expr()}));
    margins.erase(high);
  }
  return tests.size() < count ? simplify(all_of(tests)) : condition;
}

}  // namespace

Expr with_range_tests(const Expr& value, const VarSet& moving) {
  return rewrite_exprs(value, [&](const Expr& expr) {
    const auto* it = expr.as<Select>();
    return it ? select(joined(it->condition, moving), it->if_true, it->if_false) : expr;
  });
}

}  // namespace heddle
