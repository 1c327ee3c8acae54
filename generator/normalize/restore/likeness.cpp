#include "generator/normalize/restore/likeness.h"

#include <algorithm>
#include <string>

#include "generator/analysis/data_flow.h"
#include "generator/normalize/index_form.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// Subscripts and bounds are small, so any order of their terms will do.
template <typename Tree>
bool have_like_operands(const Tree& one, const Tree& other) {
  return std::ranges::equal(
      operands_of(one), operands_of(other), [&](const Expr& a, const Expr& b) {
        const bool are_indices = is_index_in(one, a) && b.type() == index_type;
        return (are_indices && Polynomial(a) == Polynomial(b)) || are_alike(a, b);
      });
}

// What a statement declares, assigns or stores to. Null if nothing.
const Var* target_of(const Stmt& stmt) {
  if (const auto* it = stmt.as<Assign>()) return &it->var;
  return stmt.as<Store>() ? &stmt.as<Store>()->array : declared_by(stmt);
}

bool have_like_heads(const Stmt& one, const Stmt& other) {
  if (one.node().kind.index() != other.node().kind.index()) return false;
  if (const auto* it = one.as<ForLoop>(); it && it->binding != other.as<ForLoop>()->binding)
    return false;
  if (const auto* it = one.as<While>()) return it->is_promised == other.as<While>()->is_promised;
  if (const Var* target = target_of(one))
    return *target == *target_of(other) && target->type == target_of(other)->type;
  if (const auto* it = one.as<Exit>()) return it->kind == other.as<Exit>()->kind;
  return one.as<IfThenElse>() || one.as<Comment>();
}

bool are_same(const Block& one, const Block& other) {
  return std::ranges::equal(one, other, [](const Stmt& a, const Stmt& b) {
    return have_like_heads(a, b) && have_like_operands(a, b) &&
           std::ranges::equal(bodies_of(a), bodies_of(b),
                              [](const Block* x, const Block* y) { return are_same(*x, *y); });
  });
}

// Neighbouring declarations that do not need each other, in the order of their first uses.
Block with_sorted_declarations(Block block) {
  for (Stmt& stmt : block) stmt = map_bodies(stmt, with_sorted_declarations);
  const auto declares = [](const Stmt& stmt) { return stmt.as<Declare>() != nullptr; };
  for (auto first = block.begin(); first != block.end();) {
    first = std::find_if(first, block.end(), declares);
    const auto last = std::find_if_not(first, block.end(), declares);
    const Block run(first, last);
    if (run.size() > 1 && !intersect(declared_vars(run), used_vars(run))) {
      std::vector<Expr> uses;
      visit_exprs(Block(last, block.end()), [&](const Expr& it) { uses.push_back(it); });
      std::ranges::sort(first, last, {}, [&](const Stmt& it) {
        return std::ranges::find(uses, Expr(it.as<Declare>()->var));
      });
    }
    first = last;
  }
  return block;
}

Block with_numbered_names(const Block& block) {
  Block numbered = with_sorted_declarations(block);
  int count = 0;
  visit_stmts(Block(numbered), [&](const Stmt& stmt) {
    if (const Var* var = declared_by(stmt))
      numbered = rename(numbered, *var, {"#" + std::to_string(count++), var->type});
  });
  return numbered;
}

// i32(a) + b is i32(a + b), since the first does not overflow.
Expr with_cast_outside(const Expr& node, const SmallValues& small) {
  const auto* it = node.as<Binary>();
  if (!it || it->op > BinaryOp::Mul || !node.type().is_signed()) return node;
  const auto is_narrowed = [](const Expr& side) {
    return side.as<Cast>() && side.as<Cast>()->operand.type() == index_type;
  };
  if (!is_narrowed(it->left) && !is_narrowed(it->right)) return node;
  const auto wide = [&](const Expr& side) {
    return is_narrowed(side) ? side.as<Cast>()->operand : as_index(side);
  };
  const Polynomial value(binary(it->op, wide(it->left), wide(it->right)));
  return small.has(value) ? cast(node.type(), value.to_expr()) : node;
}

// Null where a value is best left as it is.
Expr multiplied_out(const Expr& node, const Var& var, const SmallValues& small) {
  const auto* it = node.as<Binary>();
  if (!it || !counts_with(node, var)) return {};
  if (node.type() == index_type) return small.spelled(Polynomial(node));
  if (it->left.type() != index_type) return with_cast_outside(node, small);
  if (!is_comparison(it->op) || !counts_with(it->right, var)) return {};
  return small.compared(it->op, Polynomial(it->left - it->right));
}

template <typename Tree>
Tree with_indices_multiplied_out(const Tree& tree, const Var& var) {
  return map_operands(tree, [&](const Expr& it) {
    return is_index_in(tree, it) && it.as<Binary>() && uses(it, var) ? Polynomial(it).to_expr()
                                                                     : it;
  });
}

// Integers that are formulas in `var` take the place of their variables.
Block without_formulas(const Block& block, const Var& var) {
  const VarSet assigned = assigned_vars(block);
  Substitution formulas;
  for (const auto& [own, value] : stmts_in<Declare>(block)) {
    if (!value || !own.type.is_integer() || assigned.contains(own.name)) continue;
    // One from outside the block may be assigned too, but not while the block runs.
    if (uses(value, var) && !depends_on_data(value, assigned))
      formulas[own.name] = substitute(value, formulas);
  }
  return formulas.empty() ? block : simplify(substitute(block, formulas));
}

}  // namespace

bool are_alike(const Expr& one, const Expr& other) {
  if (one.type() != other.type()) return false;
  if (!have_like_operands(one, other)) return false;
  const std::vector<Expr> operands = operands_of(other);
  auto next = operands.begin();
  return map_operands(one, [&](const Expr&) { return *next++; }) == other;
}

bool are_alike(const Block& one, const Block& other) {
  return one.size() == other.size() &&
         are_same(with_numbered_names(one), with_numbered_names(other));
}

Block without_temporaries(const Block& block, bool apart) {
  const VarSet changed = written_vars(block);
  const bool may_change_loads = !apart && contains_stmt<Store>(block);
  Substitution values;
  for (const auto& [var, value] : stmts_in<Declare>(block)) {
    if (!value || changed.contains(var.name) || uses_any(value, changed)) continue;
    // Values that build on one another could double in size with each.
    if (substitute(value, values) != value) continue;
    if (!may_change_loads || !contains_expr<Load>(value)) values[var.name] = value;
  }
  return simplify(substitute(block, values));
}

bool is_index_in(const Expr& whole, const Expr& operand) {
  return whole.as<Load>() && operand.type() == index_type;
}

bool is_index_in(const Stmt& whole, const Expr& operand) {
  const auto* store = whole.as<Store>();
  return operand.type() == index_type &&
         (whole.as<ForLoop>() || (store && std::ranges::count(store->subscripts, operand) > 0));
}

bool counts_with(const Expr& expr, const Var& var) {
  if (expr.as<Load>()) return false;
  return expr == Expr(var) || std::ranges::any_of(operands_of(expr), [&](const Expr& it) {
           return counts_with(it, var);
         });
}

SmallValues small_values_in(const ForLoop& loop, const IndexFacts& facts) {
  SmallValues small = facts.beside(loop).small_values();
  for (const ForLoop& inner : stmts_in<ForLoop>(loop.body)) small.learn_from(inner);
  return small;
}

Block multiplied_out(const Block& block, const Var& var, const SmallValues& small) {
  const Block values = rewrite_exprs(without_formulas(block, var), [&](const Expr& node) {
    const Expr value = multiplied_out(node, var, small);
    return value ? value : with_indices_multiplied_out(node, var);
  });
  return rewrite_stmts(
      values, [&](const Stmt& stmt) -> Block { return {with_indices_multiplied_out(stmt, var)}; });
}

std::optional<Polynomial> exact_quotient(const Polynomial& value, const Polynomial& divisor) {
  if (divisor.terms().size() != 1) return {};
  const Polynomial::Term& by = divisor.terms().front();
  Polynomial quotient;
  for (Polynomial::Term term : value.terms()) {
    if (term.coefficient % by.coefficient != 0) return {};
    term.coefficient /= by.coefficient;
    for (const Expr& factor : by.factors) {
      const auto found = std::ranges::find(term.factors, factor);
      if (found == term.factors.end()) return {};
      term.factors.erase(found);
    }
    quotient = quotient + Polynomial(term);
  }
  return quotient;
}

void visit_cells(const Block& block, const std::function<void(const Var&, const Expr&)>& visitor) {
  const auto visit = [&](const auto* it) {
    if (it && it->subscripts.size() == 1) visitor(it->array, it->subscripts.front());
  };
  visit_stmts(block, [&](const Stmt& stmt) { visit(stmt.as<Store>()); });
  visit_exprs(block, [&](const Expr& expr) { visit(expr.as<Load>()); });
}

}  // namespace heddle
