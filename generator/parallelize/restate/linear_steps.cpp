#include "generator/parallelize/restate/linear_steps.h"

#include <algorithm>

#include "generator/analysis/data_flow.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

VarSet with_dependents(VarSet vars, const Block& code) {
  for (size_t known = 0; known < vars.size();) {
    known = vars.size();
    visit_stmts(code, [&](const Stmt& stmt) {
      const auto it = as_definition(stmt);
      if (it && uses_any(it->value, vars)) vars.emplace(it->var.name, it->var);
    });
  }
  return vars;
}

class Linearizer {
 public:
  Linearizer(const VarSet& states, const Block& updates, bool keeps_constants)
      : dependent_(with_dependents(states, updates)),
        model_(states.begin()->second.type),
        keeps_constants_(keeps_constants) {
    for (const auto& [name, var] : states)
      is_linear &= model_.is_float() || var.type.element_bytes() == model_.element_bytes();
    for (const auto& [name, var] : dependent_) is_linear &= fits(var.type);
  }

  bool is_linear = true;

  Block of(const Block& block) {
    return mapped(block, [&](const Stmt& stmt) {
      const auto* declare = stmt.as<Declare>();
      const auto* assign = stmt.as<Assign>();
      if (declare && dependent_.contains(declare->var.name))
        return make(
            Declare{retyped(declare->var), declare->value ? or_zero(declare->value) : Expr()},
            stmt.location());
      if (assign && dependent_.contains(assign->var.name))
        return make(Assign{retyped(assign->var), or_zero(assign->value)}, stmt.location());
      is_linear &=
          std::ranges::none_of(operands_of(stmt), [&](const Expr& it) { return depends(it); });
      return map_bodies(stmt, [&](const Block& body) { return of(body); });
    });
  }

 private:
  // A wider integer has the state's value in its low bits.
  bool fits(const Type& type) const {
    if (model_.is_float()) return type.is_float();
    return type.is_integer() && type.element_bytes() >= model_.element_bytes();
  }

  bool depends(const Expr& expr) const { return uses_any(expr, dependent_); }
  Type type_for(const Type& type) const { return type.is_float() ? type : stepping_type(model_); }
  Var retyped(const Var& var) const { return {var.name, type_for(var.type)}; }
  Expr plain(const Expr& expr) const { return cast(type_for(expr.type()), expr); }

  Expr or_zero(const Expr& expr) {
    const Expr value = of(expr);
    return value ? value : constant(type_for(expr.type()), 0);
  }

  static Expr sum(BinaryOp op, const Expr& left, const Expr& right) {
    if (left && right) return binary(op, left, right);
    if (!right) return left;
    return op == BinaryOp::Add ? right : unary(UnaryOp::Negate, right);
  }

  Expr product(const Expr& left, const Expr& right) {
    is_linear &= !depends(left) || !depends(right);
    if (depends(left)) return or_zero(left) * plain(right);
    return depends(right) || keeps_constants_ ? plain(left) * or_zero(right) : Expr();
  }

  // Null for a constant term that is left out.
  Expr of(const Expr& expr) {
    using enum BinaryOp;
    if (!depends(expr)) return keeps_constants_ ? plain(expr) : Expr();
    is_linear &= fits(expr.type());
    if (!is_linear) return {};
    if (const auto* it = expr.as<Var>()) return retyped(*it);
    if (const auto* it = expr.as<Cast>()) return cast(type_for(expr.type()), or_zero(it->operand));
    if (const auto* it = expr.as<Unary>(); it && it->op == UnaryOp::Negate)
      return unary(it->op, or_zero(it->operand));
    if (const auto* it = expr.as<Select>(); it && !depends(it->condition))
      return select(it->condition, or_zero(it->if_true), or_zero(it->if_false));
    if (const auto* it = as_call(expr, Intrinsic::Fma))
      return sum(Add, product(it->arguments[0], it->arguments[1]), of(it->arguments[2]));
    if (const auto* it = as_binary(expr, Add, Sub)) return sum(it->op, of(it->left), of(it->right));
    if (const auto* it = as_binary(expr, Mul)) return product(it->left, it->right);
    const auto* it = model_.is_float() ? as_binary(expr, Div) : as_binary(expr, ShiftLeft);
    if (it && !depends(it->right) &&
        (it->op == Div ||
         evaluate(it->right).value_or(INT64_MAX) < type_for(expr.type()).element_bytes() * 8L))
      return binary(it->op, or_zero(it->left), it->right);
    is_linear = false;
    return {};
  }

  const VarSet dependent_;
  const Type model_;
  const bool keeps_constants_;
};

}  // namespace

Type stepping_type(const Type& state) {
  if (state.is_float()) return state;
  return state.element_bytes() > unsigned_type.element_bytes() ? Type{Scalar::U64} : unsigned_type;
}

std::optional<Block> linear_steps(const VarSet& states, const Block& updates,
                                  bool keeps_constants) {
  Linearizer linearizer(states, updates, keeps_constants);
  if (!linearizer.is_linear) return {};
  const Block steps = linearizer.of(updates);
  return linearizer.is_linear ? std::optional(simplify(steps)) : std::nullopt;
}

bool only_adds_to(const Var& count, const Block& updates) {
  const VarSet own = {{count.name, count}};
  if (from_outside(assigned_vars(updates), updates).size() != 1) return false;
  const auto gains = linear_steps(own, updates, false);
  if (!gains) return false;
  // With no constant terms, every value is then a copy of the count.
  const VarSet copies = with_dependents(own, *gains);
  return count_stmts(*gains, [&](const Stmt& stmt) {
           const auto it = as_definition(stmt);
           return it && copies.contains(it->var.name) &&
                  !(it->value.as<Var>() && uses_any(it->value, copies));
         }) == 0;
}

}  // namespace heddle
