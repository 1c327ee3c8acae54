#include "generator/frontend/semantics/temporaries.h"

#include <algorithm>

#include "generator/frontend/semantics/operations.h"
#include "ir/checks.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle::frontend {
namespace {

bool assigns(const ir::Block& block, const ir::Var& var) {
  return ir::assigned_vars(block).contains(var.name);
}

// Adds the arrays that a pointer may lead into.
void add_origins(const ir::Expr& pointer, const ir::Block& body, ir::VarSet& seen) {
  if (const auto* choice = pointer.as<ir::Select>()) {
    add_origins(choice->if_true, body, seen);
    add_origins(choice->if_false, body, seen);
    return;
  }
  const auto* address = pointer.as<ir::Address>();
  const ir::Var* var = address != nullptr ? &address->array : pointer.as<ir::Var>();
  if (var == nullptr || !seen.emplace(var->name, *var).second) return;
  ir::visit_stmts(body, [&](const ir::Stmt& stmt) {
    const auto definition = ir::as_definition(stmt);
    if (definition && definition->var == *var) add_origins(definition->value, body, seen);
  });
}

ir::VarSet origins_of(const ir::Expr& pointer, const ir::Block& body) {
  ir::VarSet seen;
  add_origins(pointer, body, seen);
  return ir::from_outside(seen, body);
}

// The launcher works the size out even where the code would not.
ir::Expr without_zero_divisor(const ir::Expr& expr) {
  const auto* it = as_binary(expr, ir::BinaryOp::Div, ir::BinaryOp::Mod);
  if (it == nullptr || !expr.type().is_integer() || ir::evaluate(it->right).value_or(0) != 0)
    return expr;
  return ir::binary(it->op, it->left,
                    ir::select(truth_of(it->right), it->right, ir::constant(expr.type(), 1)));
}

// Null unless the `known` values decide it.
ir::Expr worked_out(const ir::Expr& expr, const ir::Substitution& known) {
  const bool is_known = expr.type().is_value() && !ir::contains_expr<ir::Load>(expr) &&
                        std::ranges::all_of(ir::used_vars(expr), [&](const auto& it) {
                          return known.contains(it.first);
                        });
  return is_known ? ir::rewrite_exprs(ir::substitute(expr, known), without_zero_divisor)
                  : ir::Expr();
}

bool ends_function(const ir::Block& block) {
  const auto* exit = block.empty() ? nullptr : block.back().as<ir::Exit>();
  return exit != nullptr ? exit->kind == ir::ExitKind::Return
                         : std::ranges::any_of(block, ir::is_failure);
}

// The value that `block` gives to `target`, if the `known` values at its start decide that. Adds
// known conditions that must hold for it to get there.
ir::Expr value_given(const ir::Block& block, const ir::Var& target, ir::Substitution known,
                     std::vector<ir::Expr>& conditions) {
  constexpr int most_nodes = 256;
  for (const ir::Stmt& stmt : block) {
    const auto definition = ir::as_definition(stmt);
    ir::Expr value = definition ? worked_out(definition->value, known) : ir::Expr();
    if (definition && definition->var == target) return value;
    if (const auto* branch = stmt.as<ir::IfThenElse>()) {
      const ir::Expr test = worked_out(branch->condition, known);
      const bool is_inside = assigns({stmt}, target);
      const bool takes_then =
          is_inside ? assigns(branch->then_body, target) : !ends_function(branch->then_body);
      // Any size serves where a count is negative.
      const auto* sign = as_binary(test, ir::BinaryOp::Less, ir::BinaryOp::LessEqual);
      if (test && (is_inside || !takes_then || ends_function(branch->else_body)) &&
          (takes_then || sign == nullptr || ir::constant_value(sign->right) != 0))
        conditions.push_back(takes_then ? test : logical_not(test));
      if (is_inside)
        return value_given(takes_then ? branch->then_body : branch->else_body, target, known,
                           conditions);
    }
    for (const auto& [name, var] : ir::assigned_vars({stmt})) known.erase(name);
    if (value && ir::node_count(value) <= most_nodes) known[definition->var.name] = value;
    if (assigns({stmt}, target))
      return value_given(stmt.as<ir::While>()->body, target, known, conditions);
  }
  return {};
}

// One array stands for those of all iterations, so none may be reached from a later one.
bool outlives_iteration(const Temporary& it, const ir::Block& body) {
  return ir::contains_stmt<ir::While>(body, [&](const ir::While& loop) {
    const ir::Block whole = ir::concat({loop.body, loop.next});
    return assigns(whole, it.bytes) &&
           std::ranges::any_of(ir::from_outside(ir::assigned_vars(whole), whole), [&](auto& entry) {
             return it.cursors.contains(entry.first) ||
                    (entry.second.type.is_pointer() &&
                     origins_of(entry.second, body).contains(it.handle.name));
           });
  });
}

ir::Expr cells_in(const ir::Expr& bytes, const ir::Var& view) {
  const int unit = view.type.element_bytes();
  const ir::Expr cells = exactly_divided(bytes, unit).value_or((bytes + (unit - 1)) / unit);
  return ir::simplify(ir::maximum(cells, ir::constant(ir::index_type, 1)));
}

}  // namespace

std::variant<ir::Block, TemporaryFault> with_scratch(const ir::Block& body,
                                                     const std::vector<Temporary>& temporaries,
                                                     const std::vector<Release>& releases,
                                                     const ir::VarSet& inputs) {
  ir::VarSet handles;
  for (const Temporary& it : temporaries) handles.emplace(it.handle.name, it.handle);
  ir::VarSet freed;
  for (const Release& it : releases) {
    const ir::VarSet origins = origins_of(it.pointer, body);
    if (ir::united(handles, origins).size() != handles.size())
      return TemporaryFault{it.location, "this may free memory that was allocated elsewhere"};
    freed = ir::united(freed, origins);
  }
  ir::Substitution known;
  for (const auto& [name, var] : inputs) known[name] = var;
  ir::Block allocations;
  ir::Block sizes;
  ir::Block rest = body;
  for (const Temporary& it : temporaries) {
    if (it.needs_free && !freed.contains(it.handle.name))
      return TemporaryFault{it.location, "this memory is not freed by the same code"};
    if (outlives_iteration(it, body))
      return TemporaryFault{it.location, "a pointer to this array may outlive its iteration"};
    std::vector<ir::Expr> conditions;
    ir::Expr bytes = assigns(body, it.bytes) ? value_given(body, it.bytes, known, conditions)
                                             : ir::constant(ir::index_type, 0);
    if (!bytes)
      return TemporaryFault{it.location, "the size of this array must follow from the arguments"};
    if (!conditions.empty())
      bytes = ir::select(ir::all_of(conditions), bytes, ir::constant(ir::index_type, 0));
    for (const ir::Var& view : it.views) {
      allocations.push_back(
          ir::make(ir::Allocate{view, {cells_in(bytes, view)}, ir::Memory::Scratch}, it.location));
    }
    sizes.push_back(ir::make(ir::Declare{it.bytes, bytes}, it.location));
    // The promise was made of iterations that each had their own.
    rest = ir::edit_stmts<ir::While>(
        rest, [&](ir::While& loop) { loop.is_promised &= !assigns(loop.body, it.bytes); });
    rest = ir::rewrite_stmts(rest, [&](const ir::Stmt& stmt) {
      return stmt.as<ir::Assign>() && assigns({stmt}, it.bytes) ? ir::Block{} : ir::Block{stmt};
    });
  }
  return ir::concat({allocations, sizes, rest});
}

}  // namespace heddle::frontend
