#include "generator/normalize/privatize.h"

#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/normalize/invariance.h"
#include "generator/normalize/scopes.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// A product of trips and amount may overflow where the signed variable never does.
const Type& working_type(const Var& var) { return var.type.is_signed() ? index_type : var.type; }

// Follows one variable through an iteration, and through the temporaries that carry its value.
class Progress {
 public:
  explicit Progress(const Var& var) : var_(var), type_(working_type(var)) {
    amounts_[var.name] = constant(type_, 0);
  }

  // What the iteration adds, in the working type. Null if it does more than add.
  Expr over(const Block& body) {
    for (const Stmt& stmt : body) {
      if (const auto it = as_definition(stmt)) {
        amounts_[it->var.name] = it->var.type == var_.type ? amount_in(it->value) : Expr();
      } else {
        for (const auto& [name, var] : assigned_vars({stmt})) amounts_[name] = {};
      }
    }
    return amounts_[var_.name];
  }

 private:
  Expr amount_in(const Expr& value) {
    if (const auto* var = value.as<Var>()) return amounts_[var->name];
    if (var_.type.is_signed()) {
      if (const Expr* operand = exact_operand(value)) return amount_in(*operand);
      const auto* widened = value.as<Cast>();
      if (widened && value.type() == index_type && widened->operand.type() == var_.type) {
        return amount_in(widened->operand);
      }
    }
    const auto* sum = as_binary(value, BinaryOp::Add, BinaryOp::Sub);
    if (!sum) return {};
    if (const Expr left = amount_in(sum->left)) {
      return binary(sum->op, left, cast(type_, sum->right));
    }
    const Expr right = sum->op == BinaryOp::Add ? amount_in(sum->right) : Expr();
    return right ? right + cast(type_, sum->left) : Expr();
  }

  Var var_;
  Type type_;
  Substitution amounts_;  // How far each variable is beyond the iteration's first value.
};

Expr amount_per_iteration(const ForLoop& loop, const Var& var) {
  if (!var.type.is_integer() || var.type.element_bytes() < int_type.element_bytes()) return {};
  const Expr amount = Progress(var).over(loop.body);
  return amount && is_speculable(amount) && Changes({make(loop)}, true).spare(amount)
             ? simplify(amount)
             : Expr();
}

Expr value_after(const Expr& trips, const Var& var, const Expr& amount) {
  const Type& type = working_type(var);
  const bool falls = evaluate(amount).value_or(0) < 0;
  const Expr moved = cast(type, trips) * (falls ? unary(UnaryOp::Negate, amount) : amount);
  const Expr value = simplify(falls ? cast(type, var) - moved : cast(type, var) + moved);
  return var.type.is_signed() ? exact_cast(var.type, value) : value;
}

Block close_loop(ForLoop loop, const SourceLocation& location, Names& names) {
  const Expr begin = cast(index_type, loop.begin);
  const VarSet outer = free_vars(loop.body);
  Block after;
  for (const auto& [name, var] : assigned_vars(loop.body)) {
    const Expr amount = outer.contains(name) ? amount_per_iteration(loop, var) : Expr();
    if (!amount) continue;
    const Var copy = names.fresh(name, var.type);
    loop.body = rename(loop.body, var, copy);
    const Expr current = value_after(loop.counter - begin, var, amount);
    loop.body.insert(loop.body.begin(), make(Declare{copy, current}, location));
    const Expr last = value_after(maximum(loop.end, begin) - begin, var, amount);
    after.push_back(make(Assign{var, last}, location));
  }
  after.insert(after.begin(), make(std::move(loop), location));
  return after;
}

// Where every iteration of a ForLoop adds the same amount to an integer, each one starts from a
// copy worked out from the counter, and the total is added after the loop.
Function close_inductions(Function function) {
  Names names(function);
  function.body = rewrite_stmts(function.body, [&](const Stmt& stmt) -> Block {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || exits_early(loop->body)) return {stmt};
    return close_loop(*loop, stmt.location(), names);
  });
  return function;
}

}  // namespace

Program privatize(Program program, const PassContext& /*context*/) {
  // A closed induction is carried no longer, so its scope can narrow again.
  program.host = narrow_scopes(close_inductions(narrow_scopes(std::move(program.host))));
  return program;
}

}  // namespace heddle
