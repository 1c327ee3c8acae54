#include "generator/parallelize/nests/simplify_program.h"

#include <algorithm>
#include <ranges>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/polynomial.h"
#include "generator/normalize/fold_tables.h"
#include "ir/expr.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

namespace {

using namespace ir;

// i + (a + b) as i + a + b, which needs no brackets.
Expr flattened(const Expr& expr) {
  const auto* sum = as_binary(expr, BinaryOp::Add);
  if (!sum || expr.type() != index_type) return expr;
  const auto* inner =
      (sum->right.as<Cast>() ? sum->right.as<Cast>()->operand : sum->right).as<Binary>();
  if (!inner || !inner->left.type().is_signed()) return expr;
  if (inner->op == BinaryOp::Add)
    return flattened(flattened(sum->left + inner->left) + inner->right);
  return inner->op == BinaryOp::Sub ? flattened(sum->left + inner->left) - inner->right : expr;
}

// A choice between indices as one between ints, where each is an int or a sum that the test has
// just worked out as one.
Expr narrowed(const Expr& expr, const Select& it) {
  const auto as_int = [&](const Expr& index) -> Expr {
    const auto is_same = [&](const Expr& part) {
      return part.type() == int_type && Polynomial(part) == Polynomial(index);
    };
    const auto* test = it.condition.as<Binary>();
    if (test && is_comparison(test->op) && is_same(test->left)) return test->left;
    const Expr plain = simplify(cast(int_type, index));
    return !plain.as<Cast>() && is_same(plain) ? plain : Expr();
  };
  const Expr if_true = as_int(it.if_true);
  const Expr if_false = as_int(it.if_false);
  const bool gains = if_true && if_false && !(if_true.as<IntConst>() && if_false.as<IntConst>());
  return gains ? cast(index_type, select(it.condition, if_true, if_false)) : expr;
}

// a && (b && c) as a && b && c, and the least or greatest of two ints as an int.
Expr plainer(const Expr& expr) {
  if (expr.as<Select>() && expr.type() == index_type) return narrowed(expr, *expr.as<Select>());
  if (const auto* it = expr.as<Binary>(); it && it->op >= BinaryOp::And) {
    const auto* inner = as_binary(it->right, it->op);
    if (!inner) return expr;
    return binary(it->op, plainer(binary(it->op, it->left, inner->left)), inner->right);
  }
  const auto* wide = expr.as<Cast>() ? expr.as<Cast>()->operand.as<Binary>() : nullptr;
  if (!wide || expr.type() != int_type || wide->left.type() != index_type) return expr;
  if (wide->op != BinaryOp::Min && wide->op != BinaryOp::Max) return expr;
  const Expr left = simplify(cast(int_type, wide->left));
  const Expr right = simplify(cast(int_type, wide->right));
  const auto is_exact = [](const Expr& narrow, const Expr& original) {
    return simplify(cast(index_type, narrow)) == original && !narrow.as<Cast>();
  };
  return is_exact(left, wide->left) && is_exact(right, wide->right) ? binary(wide->op, left, right)
                                                                    : expr;
}

// Whether the value, or an operand at any depth, has 64 bits that come from memory.
bool has_wide_data(const Expr& expr, const VarSet& loaded) {
  return any_expr(expr, [&](const Expr& it) {
    const bool is_data = it.as<Load>() || (it.as<Var>() && loaded.contains(it.as<Var>()->name));
    return is_data && it.type() == index_type;
  });
}

// Such data may be so large that only the C's own grouping stays in range.
Expr tidied(const Expr& expr, const VarSet& loaded) {
  if (!has_wide_data(expr, loaded)) return collect_terms(rewrite_exprs(expr, flattened));
  return map_operands(expr, [&](const Expr& it) { return tidied(it, loaded); });
}

// Lowering copies bodies, so a name can be dead in one scope and alive in its sibling.
Block without_dead_declarations(const Block& block, VarSet& needed_outside) {
  Block kept;
  VarSet needed;
  for (const Stmt& original : std::views::reverse(block)) {
    if (original.as<Declare>() && needed.erase(original.as<Declare>()->var.name) == 0) continue;
    kept.push_back(map_bodies(
        original, [&](const Block& body) { return without_dead_declarations(body, needed); }));
    needed.merge(free_vars({without_bodies(original)}));
  }
  needed_outside.merge(needed);
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace

Program simplify_program(Program program, const PassContext& /*context*/) {
  program.host.body = with_tables_folded(program.host.body, program.host);
  const VarSet loaded = loaded_vars(program.host.body);
  program.host.body = simplify(rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    const auto* outer = stmt.as<IfThenElse>();
    if (outer && outer->else_body.empty() && outer->then_body.size() == 1) {
      const auto* inner = outer->then_body.front().as<IfThenElse>();
      if (inner && inner->else_body.empty()) {
        std::vector<Expr> tests;
        add_conjuncts(collect_terms(all_of({outer->condition, inner->condition})), tests);
        return {make(IfThenElse{all_of(tests), inner->then_body}, stmt.location())};
      }
    }
    return {map_operands(
        stmt, [&](const Expr& it) { return rewrite_exprs(tidied(it, loaded), plainer); })};
  }));
  VarSet parameters;
  program.host.body = without_dead_declarations(program.host.body, parameters);
  return program;
}

}  // namespace heddle
