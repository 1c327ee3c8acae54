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
    if (const Var* var = declared_by(stmt)) add(vars, *var);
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

VarSet written_vars(const Block& block) {
  return united(assigned_vars(block), stored_arrays(block));
}

VarSet computed_vars(const Block& block) {
  return united(declared_vars(block), assigned_vars(block));
}

VarSet from_outside(VarSet vars, const Block& block) {
  for (const auto& [name, var] : declared_vars(block)) vars.erase(name);
  return vars;
}

VarSet pointers_among(VarSet vars) {
  std::erase_if(vars, [](const auto& entry) { return !entry.second.type.is_pointer(); });
  return vars;
}

VarSet free_vars(const Block& block) {
  return from_outside(united(used_vars(block), assigned_vars(block)), block);
}

VarSet united(VarSet some, VarSet others) {
  some.merge(others);
  return some;
}

bool is_pointed_into(const Block& block, const Var& array) {
  return std::ranges::count(exprs_in<Address>(block), array, &Address::array) > 0;
}

bool uses(const Expr& expr, const Var& var) { return used_vars(expr).contains(var.name); }

bool uses_any(const Expr& expr, const VarSet& vars) { return intersect(used_vars(expr), vars); }

bool intersect(const VarSet& some, const VarSet& others) {
  return std::ranges::any_of(some, [&](const auto& entry) { return others.contains(entry.first); });
}

bool exits_early(const Block& block) { return exits(block, false); }

std::vector<Expr> constants_in(const Block& block) {
  std::vector<Expr> constants;
  visit_exprs(block, [&](const Expr& it) {
    if (it.as<IntConst>() && !it.as<IntConst>()->name.empty()) append_once(constants, it);
  });
  return constants;
}

std::vector<Expr> own_constants_in(const Block& block) {
  Block heads;
  for (const Stmt& stmt : block) {
    for (const Stmt* it = &stmt; it != nullptr;) {
      heads.push_back(without_bodies(*it));
      const auto* branch = it->as<IfThenElse>();
      const bool chains =
          branch && branch->else_body.size() == 1 && branch->else_body.front().as<IfThenElse>();
      it = chains ? &branch->else_body.front() : nullptr;
    }
    if (const auto* loop = stmt.as<While>()) append(heads, loop->next);
  }
  return constants_in(heads);
}

}  // namespace heddle::ir
