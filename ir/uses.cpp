#include "ir/uses.h"

#include <algorithm>

#include "ir/rewrite.h"

namespace heddle::ir {
namespace {

void add(VarSet& vars, const Var& var) { vars.emplace(var.name, var); }

ExprVisitor collecting_into(VarSet& vars) {
  return [&vars](const Expr& expr) {
    if (const auto* var = expr.as<Var>()) add(vars, *var);
    if (const auto* cell = expr.as<Load>()) add(vars, cell->array);
    if (const auto* pointer = expr.as<Address>()) add(vars, pointer->array);
  };
}

bool exits(const Block& block, bool inside_loop) {
  return std::ranges::any_of(block, [&](const Stmt& stmt) {
    if (const auto* exit = stmt.as<Exit>()) return exit->kind == ExitKind::Return || !inside_loop;
    const bool is_loop = stmt.as<ForLoop>() || stmt.as<While>();
    return !stmt.as<Kernel>() && std::ranges::any_of(bodies_of(stmt), [&](const Block* body) {
      return exits(*body, inside_loop || is_loop);
    });
  });
}

}  // namespace

VarSet used_vars(const Expr& expr) {
  VarSet vars;
  visit_exprs(expr, collecting_into(vars));
  return vars;
}

VarSet used_vars(const Block& block) {
  VarSet vars = stored_arrays(block);
  visit_exprs(block, collecting_into(vars));
  return vars;
}

VarSet assigned_vars(const Block& block) {
  VarSet vars;
  visit_stmts(block, [&](const Stmt& stmt) {
    if (const auto* assign = stmt.as<Assign>()) add(vars, assign->var);
    if (const auto* dot = stmt.as<Dot>()) add(vars, dot->accumulator);
    if (const auto* reduce = stmt.as<Reduce>()) {
      for (const Expr& cell : reduce->cells) {
        if (cell.as<Var>()) add(vars, *cell.as<Var>());
      }
    }
  });
  return vars;
}

VarSet stored_arrays(const Block& block) {
  VarSet vars;
  visit_stmts(block, [&](const Stmt& stmt) {
    if (const auto* store = stmt.as<Store>()) add(vars, store->array);
  });
  return vars;
}

VarSet declared_vars(const Block& block) {
  VarSet vars;
  visit_stmts(block, [&](const Stmt& stmt) {
    if (const auto* declare = stmt.as<Declare>()) add(vars, declare->var);
    if (const auto* allocate = stmt.as<Allocate>()) add(vars, allocate->array);
    if (const auto* loop = stmt.as<ForLoop>()) add(vars, loop->counter);
    if (const auto* routine = stmt.as<Routine>()) {
      for (const Var& parameter : routine->parameters) add(vars, parameter);
    }
    if (const auto* dot = stmt.as<Dot>()) {
      add(vars, dot->counter);
      for (const DotOperand& operand : dot->operands) add(vars, operand.value);
    }
  });
  return vars;
}

VarSet free_vars(const Block& block) {
  VarSet vars = used_vars(block);
  vars.merge(assigned_vars(block));
  for (const auto& [name, var] : declared_vars(block)) vars.erase(name);
  return vars;
}

bool uses(const Expr& expr, const Var& var) { return used_vars(expr).contains(var.name); }

bool uses_any(const Expr& expr, const VarSet& vars) { return intersect(used_vars(expr), vars); }

bool intersect(const VarSet& some, const VarSet& others) {
  return std::ranges::any_of(some, [&](const auto& entry) { return others.contains(entry.first); });
}

bool exits_early(const Block& block) { return exits(block, false); }

}  // namespace heddle::ir
