#include "generator/normalize/loop_exits.h"

#include <algorithm>
#include <iterator>

#include "generator/analysis/data_flow.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

bool ends_with(const Block& block, ExitKind kind) {
  const auto* exit = block.empty() ? nullptr : block.back().as<Exit>();
  return exit && exit->kind == kind;
}

Expr negated(const Expr& condition) { return simplify(unary(UnaryOp::Not, condition)); }

// The condition on which `if c { break }` or `if c {} else { break }` lets the loop go on.
Expr condition_to_stay(const Stmt& stmt) {
  const auto* it = stmt.as<IfThenElse>();
  if (!it || it->then_body.size() + it->else_body.size() != 1) return {};
  if (ends_with(it->then_body, ExitKind::Break)) return negated(it->condition);
  return ends_with(it->else_body, ExitKind::Break) ? it->condition : Expr();
}

// `if c { a; continue } b` becomes `if c { a } else { b }`. A Continue stays where removing it
// would copy code.
Block nest_continues(const Block& body) {
  const auto first = std::ranges::find_if(
      body, [](const Stmt& stmt) { return has_exit({stmt}, ExitKind::Continue); });
  if (first == body.end()) return body;
  Block result(body.begin(), first);
  if (first->as<Exit>()) return result;

  IfThenElse branch = *first->as<IfThenElse>();
  const Block rest(std::next(first), body.end());
  if (ends_with(branch.then_body, ExitKind::Continue)) {
    append(branch.else_body, rest);
  } else if (rest.empty() || ends_with(branch.else_body, ExitKind::Continue)) {
    append(branch.then_body, rest);
  } else {
    return body;
  }
  branch = {branch.condition, nest_continues(branch.then_body), nest_continues(branch.else_body)};
  if (branch.then_body.empty()) branch = {negated(branch.condition), branch.else_body};
  result.push_back(make(branch, first->location()));
  return result;
}

}  // namespace

bool has_exit(const Block& body, ExitKind kind) {
  return std::ranges::any_of(body, [&](const Stmt& stmt) {
    if (const auto* exit = stmt.as<Exit>()) return exit->kind == kind;
    return (kind == ExitKind::Return || stmt.as<IfThenElse>()) &&
           std::ranges::any_of(bodies_of(stmt),
                               [&](auto* inner) { return has_exit(*inner, kind); });
  });
}

std::optional<Block> whole_iteration(const While& loop) {
  if (has_exit(loop.body, ExitKind::Break) || has_exit(loop.body, ExitKind::Return)) return {};
  const Block body = nest_continues(loop.body);
  // A Continue that stays would skip whatever else is moved from `next` to the body.
  if (has_exit(body, ExitKind::Continue) && loop.next.size() != 1) return {};
  return concat({body, loop.next});
}

Block with_test_first(const Stmt& stmt, Names& names) {
  const auto* loop = stmt.as<While>();
  if (!loop || evaluate(loop->condition) != 1 || !loop->next.empty() || loop->body.size() < 2)
    return {stmt};
  const Expr condition = condition_to_stay(loop->body.back());
  const auto* test = condition.as<Binary>();
  const auto* step = loop->body.end()[-2].as<Assign>();
  const auto* sum = step ? step->value.as<Binary>() : nullptr;
  if (!test || !sum || !step->var.type.is_signed() || test->left != step->var ||
      sum->left != step->var)
    return {stmt};

  const bool rises =
      sum->op == BinaryOp::Add && (test->op == BinaryOp::Less || test->op == BinaryOp::LessEqual);
  const bool falls = sum->op == BinaryOp::Sub &&
                     (test->op == BinaryOp::Greater || test->op == BinaryOp::GreaterEqual);
  const Block body(loop->body.begin(), loop->body.end() - 2);
  if ((!rises && !falls) || evaluate(sum->right).value_or(0) <= 0 || exits_early(body) ||
      assigned_vars(body).contains(step->var.name) ||
      depends_on_data(test->right, computed_vars(loop->body))) {
    return {stmt};
  }
  const int64_t gap = test->op == BinaryOp::Less || test->op == BinaryOp::Greater ? 1 : 0;
  const Var end = names.derived(step->var, "end", step->var.type);
  const Expr bound =
      rises ? maximum(test->right, step->var + gap) : minimum(test->right, step->var - gap);
  return {
      make(Declare{end, bound}, stmt.location()),
      make(While{binary(test->op, step->var, end), body, {loop->body.end()[-2]}, loop->is_promised},
           stmt.location())};
}

Stmt with_break_in_test(const Stmt& stmt) {
  const auto* loop = stmt.as<While>();
  if (!loop || loop->body.empty() || evaluate(loop->condition)) return stmt;
  const auto* branch = loop->body.front().as<IfThenElse>();
  if (!branch || !condition_to_stay(loop->body.front()) || branch->then_body.empty()) return stmt;
  const auto* test = branch->condition.as<Binary>();
  if (!test || !is_ordering(test->op) || !test->left.type().is_integer() ||
      contains_expr<Load>(branch->condition)) {
    return stmt;
  }
  return make(While{all_of({loop->condition, binary(opposite(test->op), test->left, test->right)}),
                    {loop->body.begin() + 1, loop->body.end()},
                    loop->next,
                    loop->is_promised},
              stmt.location());
}

RotatedLoop rotate_test(const While& loop) {
  if (evaluate(loop.condition) != 1) return {loop};
  Substitution values;
  Block effects;
  for (const Stmt& stmt : loop.body) {
    if (const Expr condition = condition_to_stay(stmt)) {
      Block body = loop.body;
      body.erase(body.begin() + std::ssize(effects));
      if (has_exit(body, ExitKind::Break)) break;
      return {{substitute(condition, values), body, loop.next, loop.is_promised}, effects};
    }
    const auto it = as_definition(stmt);
    if (effects.size() == thresholds::most_test_effects || !it || !it->var.type.is_value()) break;
    values.insert_or_assign(it->var.name, substitute(it->value, values));
    effects.push_back(stmt);
  }
  return {loop};
}

}  // namespace heddle
