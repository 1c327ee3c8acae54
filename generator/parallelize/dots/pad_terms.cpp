#include "generator/parallelize/dots/pad_terms.h"

#include <cmath>
#include <ranges>
#include <utility>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The smallest, since a bare load can be copied asynchronously.
Expr factor_of(const Expr& term, const std::function<bool(const Expr&)>& can_be_zero) {
  if (const auto* it = term.as<Cast>();
      it && (term.type().is_float() || !it->operand.type().is_float())) {
    if (const Expr factor = factor_of(it->operand, can_be_zero)) return factor;
  }
  if (const auto* it = term.as<Binary>(); it && it->op == BinaryOp::Mul) {
    for (const auto& [own, other] : {std::pair(it->left, it->right), {it->right, it->left}}) {
      if (const Expr factor = factor_of(own, can_be_zero); factor && !may_be_undefined(other))
        return factor;
    }
  }
  return can_be_zero(term) ? term : Expr();
}

// Null unless the block's last statement gives the variable a constant.
Expr constant_start(const Var& var, const Block& before) {
  const auto* it = before.empty() ? nullptr : before.back().as<Declare>();
  return it && it->var == var && it->value && it->value.as<FloatConst>() ? it->value : Expr();
}

}  // namespace

bool may_be_undefined(const Expr& expr) {
  bool found = false;
  const Expr on_cells = rewrite_exprs(
      expr, [](const Expr& it) { return it.as<Load>() ? constant(it.type(), 1) : it; });
  visit_exprs(on_cells, [&](const Expr& node) {
    if (!node.type().is_integer()) return;
    const auto* it = node.as<Binary>();
    const bool overflows = node.as<Unary>() || (it && it->op <= BinaryOp::Mul);
    found |= overflows && node.type().is_signed();
    found |= it && it->op >= BinaryOp::Div && it->op <= BinaryOp::ShiftRight;
    found |= node.as<Cast>() && node.as<Cast>()->operand.type().is_float();
  });
  return found;
}

Expr zeroing_factor(const Assign& update, const std::function<bool(const Expr&)>& can_be_zero) {
  const auto* it = update.value.as<Binary>();
  if (!it || (it->op != BinaryOp::Add && it->op != BinaryOp::Sub)) return {};
  const bool is_turned = it->op == BinaryOp::Add && it->right == update.var;
  const Expr& term = is_turned ? it->left : it->right;
  if ((!is_turned && it->left != update.var) || uses(term, update.var)) return {};
  return factor_of(term, can_be_zero);
}

Block check_of_padded(const Sum& sum, const Expr& is_wanted, Block& before, Names& names) {
  const Var& result = sum.update.var;
  if (!result.type.is_float()) return {};
  Expr first = constant_start(result, before);
  const bool may_be_minus_zero = !first || std::signbit(first.as<FloatConst>()->value);
  if (!first) {
    first = names.derived(result, "start", result.type);
    before.push_back(make(Declare{*first.as<Var>(), result}));
  }
  Expr is_in_doubt = binary(BinaryOp::NotEqual, result, result);
  if (may_be_minus_zero) {
    const Expr zero = constant(result.type, 0);
    is_in_doubt = binary(BinaryOp::Or, is_in_doubt,
                         all_of({binary(BinaryOp::Equal, result, zero),
                                 call(bool_type, Intrinsic::Signbit, {first})}));
  }
  Block again = {make(IfThenElse{sum.guard, {make(sum.update)}})};
  for (ForLoop loop : std::views::reverse(sum.loops)) {
    loop.body = again;
    loop.binding = Binding::Seldom;
    again = {make(loop)};
  }
  again.insert(again.begin(),
               {make(Comment{"Skipped terms were added as zeros, which may have changed this."}),
                make(Assign{result, first})});
  return {make(IfThenElse{is_wanted ? all_of({is_wanted, is_in_doubt}) : is_in_doubt, again})};
}

}  // namespace heddle
