#include "generator/normalize/loop_exits.h"

#include <algorithm>
#include <iterator>
#include <ranges>

#include "generator/analysis/data_flow.h"
#include "generator/normalize/invariance.h"
#include "generator/normalize/loop_tests.h"
#include "generator/normalize/versioning.h"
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

namespace {

// The two forms of a loop can be placed apart only if neither hands on a value that is not needed.
Block on_copies(Block code, Names& names) {
  for (const auto& [name, var] : from_outside(assigned_vars(code), code)) {
    const Var copy = names.fresh(stem_of(name), var.type);
    const SourceLocation location = code.front().location();
    code = concat(
        {{make(Declare{copy, var}, location)}, rename(code, var, copy), {make(Assign{var, copy})}});
  }
  return code;
}

// Tests, before each iteration, what the one before it has tested at its end.
Block with_test_carried(const Stmt& stmt, Names& names) {
  const While& loop = *stmt.as<While>();
  Block body(loop.body.begin(), loop.body.end() - 1);
  Expr test = condition_to_stay(loop.body.back());
  if (!test || exits_early(body) || contains_expr<Load>(test)) return {stmt};
  // In terms of the values that the iteration began with.
  for (const Stmt& earlier : body | std::views::reverse) {
    if (const auto it = as_definition(earlier);
        it && node_count(test) <= thresholds::most_value_nodes) {
      test = substitute(test, {{it->var.name, it->value}});
    } else if (uses_any(test, computed_vars({earlier}))) {
      return {stmt};
    }
  }
  VarSet moving = used_vars(test);
  std::erase_if(moving,
                [&, set = computed_vars(body)](const auto& it) { return !set.contains(it.first); });
  if (moving.size() != 1 || !is_speculable(test)) return {stmt};
  const Var var = moving.begin()->second;
  const auto moves = [&](const Stmt& it) { return assigned_vars({it}).contains(var.name); };
  const auto step = std::ranges::find_if(body, moves);
  if (std::ranges::count_if(body, moves) != 1 || !step->as<Assign>()) return {stmt};
  Assign update = *step->as<Assign>();
  for (const Stmt& earlier : Block(body.begin(), step)) {
    if (const auto* copy = earlier.as<Declare>();
        copy && copy->value == var && !assigned_vars(body).contains(copy->var.name))
      update.value = substitute(update.value, {{copy->var.name, var}});
  }
  const auto counter = counter_of(update);
  if (!counter) return {stmt};
  const Expr before = rewrite_exprs(
      test, [&](const Expr& it) { return it == update.value ? Expr(Var{"'now", var.type}) : it; });
  if (var.type.element_bytes() < int_type.element_bytes()) return {stmt};
  test = simplify(substitute(before, {{"'now", var}, {var.name, Expr(var) - counter->step}}));
  const Block plain = {make(While{test, body, {}, loop.is_promised}, stmt.location())};
  // Otherwise a signed counter would overflow on its way round.
  if (var.type.is_signed() && (as_binary(test, BinaryOp::NotEqual) || test.as<Cast>()))
    return plain;
  return {versioned(test, on_copies(plain, names), on_copies({stmt}, names))};
}

}  // namespace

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
    return with_test_carried(stmt, names);

  const bool rises =
      sum->op == BinaryOp::Add && (test->op == BinaryOp::Less || test->op == BinaryOp::LessEqual);
  const bool falls = sum->op == BinaryOp::Sub &&
                     (test->op == BinaryOp::Greater || test->op == BinaryOp::GreaterEqual);
  const Block body(loop->body.begin(), loop->body.end() - 2);
  if ((!rises && !falls) || evaluate(sum->right).value_or(0) <= 0 || exits_early(body) ||
      assigned_vars(body).contains(step->var.name) ||
      depends_on_data(test->right, computed_vars(loop->body))) {
    return with_test_carried(stmt, names);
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
