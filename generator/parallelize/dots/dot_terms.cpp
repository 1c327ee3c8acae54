#include "generator/parallelize/dots/dot_terms.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// The operands that are evaluated whenever the expression is.
std::vector<Expr> certain_operands(const Expr& expr) {
  if (const auto* it = expr.as<Select>()) return {it->condition};
  const auto* it = expr.as<Binary>();
  return it && it->op >= BinaryOp::And ? std::vector{it->left} : operands_of(expr);
}

void add_once(const Expr& value, std::vector<Expr>& values) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(value);
}

void add_certain_loads(const Expr& expr, std::vector<Expr>& loads) {
  if (expr.as<Load>()) return add_once(expr, loads);
  for (const Expr& operand : certain_operands(expr)) add_certain_loads(operand, loads);
}

bool has_other_load(const Expr& expr, const std::vector<Expr>& loads) {
  if (expr.as<Load>()) return std::ranges::find(loads, expr) == loads.end();
  return std::ranges::any_of(operands_of(expr),
                             [&](const Expr& it) { return has_other_load(it, loads); });
}

bool add_values(const Expr& expr, const Var& accumulator, const std::vector<Expr>& certain,
                std::vector<Expr>& values) {
  const std::vector<Expr> operands = operands_of(expr);
  const bool guards_a_load =
      std::ranges::any_of(operands | std::views::drop(certain_operands(expr).size()),
                          [&](const Expr& it) { return has_other_load(it, certain); });
  if (expr.as<Load>() || guards_a_load) {
    add_once(expr, values);
    return !uses(expr, accumulator);
  }
  return std::ranges::all_of(
      operands, [&](const Expr& it) { return add_values(it, accumulator, certain, values); });
}

std::optional<Roles> roles_around(const Nest& nest, const std::vector<Expr>& values,
                                  const ForLoop& row, const ForLoop& column) {
  std::vector<Expr> of_rows;
  std::vector<Expr> of_columns;
  for (const Expr& value : values)
    (uses(value, column.counter) ? of_columns : of_rows).push_back(value);
  const auto moves = [](const std::vector<Expr>& side, const ForLoop& loop) {
    return std::ranges::any_of(side, [&](const Expr& it) { return uses(it, loop.counter); });
  };
  if (of_columns.empty() || !moves(of_rows, row) || moves(of_columns, row)) return {};
  Roles roles;
  for (const ForLoop& loop : nest.loops) {
    if (moves(of_rows, loop) == moves(of_columns, loop)) {
      roles.batch.push_back(loop);
    } else {
      (moves(of_rows, loop) ? roles.rows : roles.columns).push_back(loop);
    }
  }
  return roles;
}

}  // namespace

std::optional<Sum> as_sum(const ForLoop& outermost) {
  std::vector<ForLoop> loops;
  std::vector<Expr> tests;
  Substitution temporaries;
  const VarSet assigned = assigned_vars(outermost.body);
  for (Block body = {make(outermost)}; !body.empty();) {
    const Stmt last = body.back();
    for (const Stmt& stmt : body | std::views::take(body.size() - 1)) {
      const auto* declare = stmt.as<Declare>();
      if (!declare || !declare->value || assigned.contains(declare->var.name)) return {};
      // A loop changes the accumulator between a temporary's declaration and its uses.
      if (uses_any(declare->value, assigned) && contains_stmt<ForLoop>({last})) return {};
      temporaries[declare->var.name] = substitute(declare->value, temporaries);
    }
    if (const auto* update = last.as<Assign>()) {
      return Sum{loops,
                 {update->var, substitute(update->value, temporaries)},
                 tests.empty() ? Expr() : all_of(tests)};
    }
    if (const auto* loop = last.as<ForLoop>()) {
      loops.push_back(*loop);
      body = std::exchange(loops.back().body, {});
      continue;
    }
    const auto* branch = last.as<IfThenElse>();
    if (!branch || !branch->else_body.empty()) return {};
    const Expr test = substitute(branch->condition, temporaries);
    if (!uses_any(test, assigned)) {
      tests.push_back(test);
      body = branch->then_body;
      continue;
    }
    // if (a + b < best) best = a + b
    const auto* update =
        branch->then_body.size() == 1 ? branch->then_body[0].as<Assign>() : nullptr;
    if (!update) return {};
    body = {make(Assign{update->var, select(branch->condition, update->value, update->var)})};
  }
  return {};
}

std::optional<std::vector<Expr>> values_in(const Assign& update) {
  std::vector<Expr> certain;
  add_certain_loads(update.value, certain);
  std::vector<Expr> values;
  if (!add_values(update.value, update.var, certain, values)) return {};
  return values;
}

bool moves_with(const Expr& expr, const std::vector<ForLoop>& loops) {
  return std::ranges::any_of(loops, [&](const ForLoop& loop) { return uses(expr, loop.counter); });
}

DotSide Roles::side_of(const Expr& value) const {
  return moves_with(value, columns) ? DotSide::Columns : DotSide::Rows;
}

const std::vector<ForLoop>& Roles::across_from(DotSide side) const {
  return side == DotSide::Rows ? columns : rows;
}

// Inner loops are tried first: the innermost is the one that the stores follow.
std::optional<Roles> roles_in(const Nest& nest, const std::vector<Expr>& values) {
  for (size_t column = nest.loops.size(); column-- > 0;) {
    for (size_t row = column; row-- > 0;) {
      if (auto roles = roles_around(nest, values, nest.loops[row], nest.loops[column]))
        return roles;
    }
  }
  return {};
}

}  // namespace heddle
