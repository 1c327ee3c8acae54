#include "generator/normalize/steering.h"

#include <algorithm>

#include "ir/checks.h"

namespace heddle {

using namespace ir;

VarSet heirs_of(const Var& holder, const Block& block) {
  VarSet heirs{{holder.name, holder}};
  for (size_t known = 0; known != heirs.size();) {
    known = heirs.size();
    visit_stmts(block, [&](const Stmt& stmt) {
      const auto definition = as_definition(stmt);
      if (definition && uses_any(definition->value, heirs))
        heirs.emplace(definition->var.name, definition->var);
      if (const auto* store = stmt.as<Store>(); store && uses_any(store->value, heirs))
        heirs.emplace(store->array.name, store->array);
    });
  }
  return heirs;
}

bool is_steered_by(const Block& block, const VarSet& vars) {
  std::vector<Expr> steering;
  visit_stmts(block, [&](const Stmt& stmt) {
    if (stmt.as<ForLoop>() || stmt.as<While>()) append(steering, operands_of(stmt));
    if (const auto* store = stmt.as<Store>()) append(steering, store->subscripts);
  });
  visit_exprs(block, [&](const Expr& expr) {
    if (const auto* cell = expr.as<Load>()) append(steering, cell->subscripts);
    const auto* quotient = as_binary(expr, BinaryOp::Div, BinaryOp::Mod);
    if (quotient && expr.type().is_integer()) steering.push_back(quotient->right);
  });
  return std::ranges::any_of(steering, [&](const Expr& it) { return uses_any(it, vars); });
}

bool is_checked(const Block& block, const VarSet& vars) {
  return contains_stmt<IfThenElse>(block, [&](const IfThenElse& it) {
    return uses_any(it.condition, vars) && (may_fail(it.then_body) || may_fail(it.else_body));
  });
}

}  // namespace heddle
