#include "generator/normalize/privatize.h"

#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/polynomial.h"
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
        const Expr common = stmt.as<IfThenElse>() ? over_both(*stmt.as<IfThenElse>()) : Expr();
        for (const auto& [name, var] : assigned_vars({stmt})) amounts_[name] = {};
        if (common) amounts_[var_.name] = common;
      }
    }
    return amounts_[var_.name];
  }

 private:
  Expr over_both(const IfThenElse& branch) const {
    if (!assigned_vars({make(branch)}).contains(var_.name)) return {};
    const Expr one = Progress(*this).over(branch.then_body);
    const Expr other = Progress(*this).over(branch.else_body);
    return one && other && simplify(one) == simplify(other) ? one : Expr();
  }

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

// What a variable becomes in each iteration, if a second one undoes that: 3 - x, x ^ 1 or -x.
Expr toggle_of(const ForLoop& loop, const Var& var) {
  Expr next;
  for (const Stmt& stmt : loop.body) {
    if (!assigned_vars({stmt}).contains(var.name)) continue;
    if (next || !stmt.as<Assign>()) return {};
    next = stmt.as<Assign>()->value;
  }
  if (const auto* it = next.as<Unary>()) return it->operand == Expr(var) ? next : Expr();
  const auto* it = as_binary(next, BinaryOp::Sub, BinaryOp::BitXor);
  if (!it) return {};
  const bool is_first = it->op == BinaryOp::BitXor && it->left == Expr(var);
  const bool toggles = is_first ? it->right.as<IntConst>() != nullptr
                                : it->left.as<IntConst>() && it->right == Expr(var);
  return toggles ? next : Expr();
}

// What each iteration leaves in a variable, if its counter alone decides that: j = i.
Expr left_by(const ForLoop& loop, const Var& var) {
  Substitution values;
  Expr last;
  for (const Stmt& stmt : loop.body) {
    const auto* copy = stmt.as<Declare>();
    if (copy && copy->value && !assigned_vars(loop.body).contains(copy->var.name) &&
        node_count(copy->value) <= 2)
      values[copy->var.name] = substitute(copy->value, values);
    if (assigned_vars({stmt}).contains(var.name))
      last = stmt.as<Assign>() ? substitute(stmt.as<Assign>()->value, values) : Expr();
  }
  return last && var.type.is_integer() && uses(last, loop.counter) && is_speculable(last) &&
                 !uses_any(last, computed_vars(loop.body))
             ? last
             : Expr();
}

Block close_loop(ForLoop loop, const SourceLocation& location, Names& names) {
  const Expr begin = cast(index_type, loop.begin);
  const VarSet outer = free_vars(loop.body);
  Block after;
  for (const auto& entry : assigned_vars(loop.body)) {
    const Var var = entry.second;
    if (!outer.contains(var.name)) continue;
    const Expr amount = amount_per_iteration(loop, var);
    const Expr toggled = amount ? Expr() : toggle_of(loop, var);
    const Expr left = amount || toggled ? Expr() : left_by(loop, var);
    if (!amount && !toggled && !left) continue;
    const auto after_trips = [&](const Expr& trips) {
      if (amount) return value_after(trips, var, amount);
      if (left) {
        const Expr earlier = cast(loop.counter.type, collect_terms(begin + trips - 1));
        return simplify(select(less(index_constant(0), trips),
                               substitute(left, {{loop.counter.name, earlier}}), var));
      }
      const Expr parity = binary(BinaryOp::BitAnd, trips, index_constant(1));
      return select(binary(BinaryOp::Equal, parity, index_constant(0)), var, toggled);
    };
    const Var copy = names.fresh(var.name, var.type);
    loop.body = rename(loop.body, var, copy);
    loop.body.insert(loop.body.begin(),
                     make(Declare{copy, after_trips(loop.counter - begin)}, location));
    after.push_back(make(Assign{var, after_trips(maximum(loop.end, begin) - begin)}, location));
  }
  after.insert(after.begin(), make(std::move(loop), location));
  return after;
}

// Where every iteration of a ForLoop adds the same amount to an integer, each one starts from a
// copy worked out from the counter, and the total is added after the loop. Likewise for a variable
// that each iteration toggles between two values, or sets from its counter.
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
