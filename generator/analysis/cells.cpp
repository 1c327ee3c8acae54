#include "generator/analysis/cells.h"

#include <algorithm>

#include "generator/analysis/integers/polynomial.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

// Joins the variable's declaration and an assignment straight after it.
Block with_first_value(const Block& block, const Var& var) {
  Block joined;
  for (const Stmt& stmt : block) {
    const auto* assign = stmt.as<Assign>();
    const auto* last = joined.empty() ? nullptr : joined.back().as<Declare>();
    if (assign && last && last->var == var && assign->var == var && !uses(assign->value, var)) {
      joined.back() = make(Declare{var, assign->value}, stmt.location());
    } else {
      joined.push_back(
          map_bodies(stmt, [&](const Block& it) { return with_first_value(it, var); }));
    }
  }
  return joined;
}

}  // namespace

Block rewrite_cells(const Block& block, const CellRewriter& rewriter) {
  const Block loads_done = rewrite_exprs(block, [&](const Expr& expr) {
    const Expr other = expr.as<Load>() ? rewriter(*expr.as<Load>()) : Expr();
    return other ? other : expr;
  });
  return rewrite_stmts(loads_done, [&](const Stmt& stmt) -> Block {
    const auto* store = stmt.as<Store>();
    const Expr other = store ? rewriter({store->array, store->subscripts}) : Expr();
    if (!other) return {stmt};
    const auto* cell = other.as<Load>();
    return {cell ? make(Store{cell->array, cell->subscripts, store->value}, stmt.location())
                 : make(Assign{*other.as<Var>(), store->value}, stmt.location())};
  });
}

Block redirect_cell(const Block& block, const Load& cell, const Expr& other) {
  const auto is_same = [](const Expr& a, const Expr& b) { return Polynomial(a) == Polynomial(b); };
  return rewrite_cells(block, [&](const Load& it) {
    const bool is_cell =
        it.array == cell.array && std::ranges::equal(it.subscripts, cell.subscripts, is_same);
    return is_cell ? other : Expr();
  });
}

Block with_cell_in_variable(const Block& block, const Load& cell, const Var& value,
                            const Expr& initial) {
  Block result = redirect_cell(block, cell, value);
  const auto first = std::ranges::find_if(
      result, [&](const Stmt& stmt) { return free_vars({stmt}).contains(value.name); });
  const auto* assign = first->as<Assign>();
  if (assign && assign->var == value && (initial || !uses(assign->value, value))) {
    *first =
        make(Declare{value, substitute(assign->value, {{value.name, initial}})}, first->location());
  } else {
    result.insert(first, make(Declare{value, initial}));
  }
  return result;
}

Block through_cell(const Block& block, const Var& var, const Var& array, const Expr& subscript) {
  const Block reads_done = substitute(block, {{var.name, load(array, {subscript})}});
  return rewrite_stmts(reads_done, [&](const Stmt& stmt) -> Block {
    if (const auto it = as_definition(stmt); it && it->var == var)
      return {make(Store{array, {subscript}, it->value}, stmt.location())};
    return stmt.as<Declare>() && stmt.as<Declare>()->var == var ? Block{} : Block{stmt};
  });
}

Block through_variable(const Block& block, const Var& array, const Var& var, const Expr& initial) {
  const Block read = rewrite_exprs(block, [&](const Expr& expr) {
    const bool is_cell = (expr.as<Load>() && expr.as<Load>()->array == array) ||
                         (expr.as<Address>() && expr.as<Address>()->array == array);
    return is_cell ? Expr(var) : expr;
  });
  Block code = rewrite_stmts(read, [&](const Stmt& stmt) -> Block {
    if (const auto* it = stmt.as<Store>(); it && it->array == array)
      return {make(Assign{var, it->value}, stmt.location())};
    const auto* it = stmt.as<Allocate>();
    return {it && it->array == array ? make(Declare{var, constant(var.type, 0)}) : stmt};
  });
  const auto is_use = [&](const Stmt& it) { return free_vars({it}).contains(var.name); };
  if (initial) code.insert(std::ranges::find_if(code, is_use), make(Declare{var, initial}));
  return with_first_value(code, var);
}

}  // namespace heddle
