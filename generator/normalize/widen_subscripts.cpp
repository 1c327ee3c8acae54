#include "generator/normalize/widen_subscripts.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "generator/analysis/integers/index_math.h"
#include "generator/normalize/index_form.h"
#include "generator/normalize/parities.h"
#include "generator/normalize/renaming.h"
#include "generator/normalize/unsigned_subscripts.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

bool is_small_integer_formula(const Expr& value) {
  const auto is_other = [](const Expr& it) {
    return (!it.type().is_integer() && !it.type().is_bool()) || it.as<Load>() ||
           (it.as<Call>() && !exact_operand(it));
  };
  return !any_expr(value, is_other) && node_count(value) <= thresholds::most_value_nodes;
}

// Of an expression in index form.
bool is_polynomial(const Expr& index) {
  if (const auto* it = index.as<Cast>()) return it->operand.as<Var>() || it->operand.as<IntConst>();
  if (const auto* it = index.as<Unary>()) {
    return it->op == UnaryOp::Negate && is_polynomial(it->operand);
  }
  if (const auto* it = as_binary(index, BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul))
    return is_polynomial(it->left) && is_polynomial(it->right);
  return index.as<Var>() || index.as<IntConst>();
}

bool is_copy(const Expr& value) {
  const Expr* operand = exact_operand(value);
  return value.as<IntConst>() || (operand ? *operand : value).as<Var>();
}

Expr without_exact_cast(const Expr& expr) {
  const Expr* operand = exact_operand(expr);
  return operand ? cast(expr.type(), *operand) : expr;
}

class Widener {
 public:
  explicit Widener(const Block& body) : assigned_(assigned_vars(body)) {
    for (const IfThenElse& it : stmts_in<IfThenElse>(body)) {
      for (const Stmt& stmt : it.then_body) {
        const auto* set = stmt.as<Assign>();
        if (set && uses(it.condition, set->var)) holders_.emplace(set->var.name, set->var);
      }
    }
  }

  Block rewrite(const Block& block) {
    // What is still to be assigned in the scope of each statement's variable.
    std::map<std::string, size_t> last_assignment;
    for (size_t at = 0; at < block.size(); ++at) {
      for (const auto& [name, var] : assigned_vars({block[at]})) last_assignment[name] = at;
    }
    Block result;
    for (const Stmt& stmt : block) {
      result.push_back(rewrite_stmt(stmt));
      const auto* it = result.back().as<Declare>();
      const auto changes_later = [&](const auto& entry) {
        const auto last = last_assignment.find(entry.first);
        return last != last_assignment.end() && last->second >= result.size();
      };
      if (it && it->value && std::ranges::none_of(used_vars(it->value), changes_later)) learn(*it);
    }
    return result;
  }

 private:
  // What a loaded value depends on does not count.
  bool involves_counter(const Expr& expr) const {
    if (const auto* var = expr.as<Var>()) return counters_.contains(var->name);
    return !expr.as<Load>() && std::ranges::any_of(operands_of(expr), [&](const Expr& operand) {
      return involves_counter(operand);
    });
  }

  Expr index_of(const Expr& expr) const {
    return as_index(rewrite_exprs(as_index(substitute(expr, formulas_)), [&](const Expr& node) {
      // Closed inductions count trips with max(end, begin), and inside that loop end is larger.
      const bool is_decided = std::ranges::find(trip_limits_, node) != trip_limits_.end();
      return is_decided ? node.as<Binary>()->left : node;
    }));
  }

  std::vector<Expr> indices_of(std::vector<Expr> subscripts) const {
    for (Expr& subscript : subscripts) subscript = index_of(subscript);
    return subscripts;
  }

  // Null where the comparison is better left as it is.
  Expr widened_comparison(const Binary& it) const {
    // The test of a selection must stay spelled as its value is.
    for (const Expr& side : {it.left, it.right}) {
      if (side.as<Var>() && holders_.contains(side.as<Var>()->name)) return {};
    }
    const Expr left = substitute(it.left, formulas_);
    const Expr right = substitute(it.right, formulas_);
    if (!involves_counter(left) && !involves_counter(right)) return {};
    const auto widened = [&](const Expr& side) {
      const bool wraps = !side.type().is_signed() && involves_counter(side) && !exact_operand(side);
      return wraps ? Expr() : as_ordered_index(side);
    };
    const Expr wide_left = widened(left);
    const Expr wide_right = widened(right);
    return wide_left && wide_right ? binary(it.op, wide_left, wide_right) : Expr();
  }

  Expr rewrite_node(const Expr& node) const {
    if (const auto* var = node.as<Var>(); var && copies_.contains(var->name)) {
      return copies_.at(var->name);
    }
    if (const auto* it = node.as<Load>()) {
      return load(it->array, indices_of(it->subscripts), it->location);
    }
    if (const auto* it = node.as<Cast>(); it && node.type() == index_type) {
      if (const Expr* operand = exact_operand(it->operand)) return *operand;
    }
    const auto* it = node.as<Binary>();
    if (!it || !is_comparison(it->op) || !it->left.type().is_integer()) return node;
    const Expr widened = widened_comparison(*it);
    return widened ? widened : node;
  }

  void learn(const Declare& it) {
    if (!it.var.type.is_integer() || assigned_.contains(it.var.name)) return;
    if (const Expr value = simplify(it.value); is_copy(value)) {
      copies_[it.var.name] = value;
      return;
    }
    const Expr formula = substitute(it.value, formulas_);
    if (is_small_integer_formula(formula) &&
        (loop_depth_ > 0 || is_polynomial(as_index(formula)))) {
      formulas_[it.var.name] = formula;
    }
  }

  Block rewrite_loop_body(const Block& body) {
    ++loop_depth_;
    Block result = rewrite(body);
    --loop_depth_;
    return result;
  }

  ForLoop rewrite_loop(ForLoop loop) {
    const Var counter{loop.counter.name, index_type};
    copies_[counter.name] = exact_cast(loop.counter.type, counter);
    counters_.emplace(counter.name, counter);
    loop.counter = counter;
    loop.begin = index_of(loop.begin);
    loop.end = index_of(loop.end);
    trip_limits_.push_back(maximum(loop.end, loop.begin));
    loop.body = rewrite_loop_body(loop.body);
    trip_limits_.pop_back();
    return loop;
  }

  Stmt rewrite_stmt(const Stmt& original) {
    const Stmt stmt = rewrite_operands(original, [&](const Expr& it) { return rewrite_node(it); });
    if (const auto* it = stmt.as<Store>()) {
      return make(Store{it->array, indices_of(it->subscripts), it->value}, stmt.location());
    }
    if (const auto* it = stmt.as<ForLoop>()) return make(rewrite_loop(*it), stmt.location());
    return map_bodies(stmt, [&](const Block& body) {
      return stmt.as<While>() ? rewrite_loop_body(body) : rewrite(body);
    });
  }

  VarSet assigned_;
  VarSet holders_;  // Are set under a test of themselves.
  VarSet counters_;
  Substitution copies_;    // Replace every use.
  Substitution formulas_;  // Replace the uses in subscripts, bounds and comparisons of counters.
  std::vector<Expr> trip_limits_;
  int loop_depth_ = 0;
};

}  // namespace

Program widen_subscripts(Program program, const PassContext& /*context*/) {
  Function function = with_unique_names(std::move(program.host));
  function.body = Widener(function.body).rewrite(function.body);
  function.body = simplify(rewrite_exprs(function.body, without_exact_cast));
  function.body = simplify(open_unsigned_subscripts(function.body));
  function = with_unique_names(std::move(function));
  Names names(function);
  function.body = with_plain_parities(function.body, names);
  program.host = with_unique_names(std::move(function));
  return program;
}

}  // namespace heddle
