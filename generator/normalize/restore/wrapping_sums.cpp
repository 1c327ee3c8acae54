#include "generator/normalize/restore/wrapping_sums.h"

#include "generator/analysis/reduce_ops.h"
#include "generator/normalize/restore/sums.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// A holder's value, or arithmetic on one that wraps already.
bool is_regrouped(const Expr& value, const VarSet& holders) {
  if (const auto* it = value.as<Var>()) return holders.contains(it->name);
  if (const auto* it = value.as<Load>()) return holders.contains(it->array.name);
  const auto* it = value.as<Cast>();
  return it && it->operand.type() == regrouping_type(value.type()) && uses_any(value, holders);
}

// The chain of sums that starts at `target`, in that one's type. Null if there is none.
Expr as_signed_sum(const Expr& sum, const Expr& target) {
  const auto term = [&](const Expr& it) { return simplify(cast(target.type(), it)); };
  if (sum == cast(sum.type(), target)) return target;
  const auto* it = as_binary(sum, BinaryOp::Add, BinaryOp::Sub);
  if (!it) return {};
  if (const Expr left = as_signed_sum(it->left, target))
    return binary(it->op, left, term(it->right));
  const Expr right = it->op == BinaryOp::Add ? as_signed_sum(it->right, target) : Expr();
  return right ? term(it->left) + right : right;
}

}  // namespace

Block with_wrapping_sums(const Block& block, const VarSet& holders) {
  if (holders.empty()) return block;
  return rewrite_exprs(block, [&](const Expr& node) {
    const auto* it = node.as<Binary>();
    if (!it || it->op > BinaryOp::Mul || !node.type().is_signed()) return node;
    if (!is_regrouped(it->left, holders) && !is_regrouped(it->right, holders)) return node;
    const Type bits = regrouping_type(node.type());
    return simplify(cast(node.type(), binary(it->op, cast(bits, it->left), cast(bits, it->right))));
  });
}

Block without_wrapping_sums(const Block& block, VarSet& holders) {
  return rewrite_stmts(block, [&](const Stmt& stmt) -> Block {
    const Expr target = target_of_update(stmt);
    if (!target || !target.type().is_signed()) return {stmt};
    const auto* value = operands_of(stmt).back().as<Cast>();
    const Type bits = regrouping_type(target.type());
    if (!value || value->operand.type() != bits ||
        bits.element_bytes() != target.type().element_bytes()) {
      return {stmt};
    }
    const Expr sum = as_signed_sum(value->operand, target);
    if (!sum) return {stmt};
    const Var holder = SumUpdate{target}.holder();
    holders.emplace(holder.name, holder);
    return {setting(target, sum, stmt.location())};
  });
}

}  // namespace heddle
