#include "generator/gpu/finish/value_graph.h"

#include <algorithm>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/text.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int64_t most_followed_trips = 32;

std::string operation_of(const Expr& expr) {
  const Expr shape =
      map_operands(expr, [](const Expr& it) { return Var{to_text(it.type()), it.type()}; });
  return to_text(shape) + ": " + to_text(expr.type());
}

}  // namespace

bool has_effect(const Expr& expr) {
  const auto is_pointer = [](const Expr& it) { return it.type().is_pointer(); };
  return any_expr(expr, [&](const Expr& it) {
    const auto* call = it.as<Call>();
    return call && (call->intrinsic == Intrinsic::Named || has(it, Trait::Syncs) ||
                    has(it, Trait::PerLane) || std::ranges::any_of(call->arguments, is_pointer));
  });
}

bool only_computes(const Block& block) {
  const auto does_more = [](const Stmt& it) {
    return !(it.as<Declare>() || it.as<Assign>() || it.as<IfThenElse>() || it.as<ForLoop>() ||
             it.as<While>() || it.as<Exit>() || it.as<Comment>()) ||
           std::ranges::any_of(operands_of(it), has_effect);
  };
  return count_stmts(block, does_more) == 0 && !exits_early(block);
}

ValueNumber ValueGraph::unknown() {
  nodes_.emplace_back();
  return nodes_.size() - 1;
}

ValueNumber ValueGraph::node(std::string operation, std::vector<ValueNumber> operands,
                             Expr constant) {
  const auto [known, is_new] = numbers_.try_emplace({operation, operands}, nodes_.size());
  if (is_new) nodes_.push_back({std::move(operation), std::move(operands), std::move(constant)});
  return known->second;
}

ValueNumber ValueGraph::of(const Expr& expr, const State& state) {
  if (const auto* var = expr.as<Var>()) {
    const auto known = state.vars.find(var->name);
    const bool has_cells = var->type.form == Form::Vector || var->type.form == Form::Array;
    return known == state.vars.end() || has_cells ? unknown() : known->second;
  }
  if (expr.as<Address>()) return unknown();
  auto operands = mapped(operands_of(expr), [&](const Expr& it) { return of(it, state); });
  if (expr.as<Select>()) return choice(operands[0], operands[1], operands[2], expr.type());
  if (expr.as<Load>()) operands.push_back(state.memory);
  const bool is_constant = expr.as<IntConst>() || expr.as<FloatConst>();
  return node(operation_of(expr), std::move(operands), is_constant ? expr : Expr());
}

ValueNumber ValueGraph::choice(ValueNumber test, ValueNumber if_true, ValueNumber if_false,
                               const Type& type) {
  return node("choice: " + to_text(type), {test, if_true, if_false});
}

void ValueGraph::define(const Var& var, const Expr& value, State& state) {
  const bool is_known = !value || !has_effect(value);
  const ValueNumber number = !is_known ? unknown()
                             : value   ? of(value, state)
                                       : node("undefined", {});
  if (!untracked.contains(var.name)) state.vars[var.name] = number;
  if (!is_known || !var.type.is_value()) state.memory = unknown();
}

void ValueGraph::run(const Stmt& stmt, State& state) {
  if (const auto* it = stmt.as<Declare>()) return define(it->var, it->value, state);
  if (const auto* it = stmt.as<Assign>()) return define(it->var, it->value, state);
  if (stmt.as<Comment>()) return;
  if (stmt.as<IfThenElse>() && !has_effect(stmt.as<IfThenElse>()->condition))
    return run_branch(stmt, state);
  if (!bodies_of(stmt).empty() && only_computes({stmt}) && !contains_expr<Load>(Block{stmt}) &&
      pointers_among(used_vars({stmt})).empty())
    return run_loop(stmt, state);
  for (const auto& [name, var] : assigned_vars({stmt})) {
    if (state.vars.contains(name)) state.vars[name] = unknown();
  }
  state.memory = unknown();
}

// A side that leaves the block gives values too, but the test then rules them out.
void ValueGraph::run_branch(const Stmt& stmt, State& state) {
  const IfThenElse& branch = *stmt.as<IfThenElse>();
  const ValueNumber test = of(branch.condition, state);
  State taken = state;
  State skipped = state;
  for (const Stmt& it : branch.then_body) run(it, taken);
  for (const Stmt& it : branch.else_body) run(it, skipped);
  for (const auto& [name, var] : assigned_vars({stmt})) {
    if (state.vars.contains(name))
      state.vars[name] = choice(test, taken.vars[name], skipped.vars[name], var.type);
  }
  if (taken.memory != state.memory || skipped.memory != state.memory) state.memory = unknown();
}

void ValueGraph::run_loop(const Stmt& stmt, State& state) {
  const auto* loop = stmt.as<ForLoop>();
  // A named constant may have another value in another instance of the kernel.
  const bool is_plain = loop && !loop->step && constants_in({stmt}).empty() &&
                        !contains_stmt<ForLoop, While, Exit>(loop->body);
  const auto begin = is_plain ? evaluate(loop->begin) : std::nullopt;
  const auto end = is_plain ? evaluate(loop->end) : std::nullopt;
  if (begin && end && std::min(*begin, *end) >= 0 && *end - *begin <= most_followed_trips) {
    for (int64_t trip = *begin; trip < *end; ++trip) {
      define(loop->counter, constant(loop->counter.type, trip), state);
      for (const Stmt& it : loop->body) run(it, state);
    }
    return;
  }
  std::vector<Var> vars;  // In the order of the text, which names do not change.
  std::string text = to_text(rename_vars({stmt}, [&](const Var& var) {
    append_once(vars, var);
    return Var{"v" + std::to_string(std::ranges::find(vars, var) - vars.begin()), var.type};
  }));
  const VarSet outer = free_vars({stmt});
  std::vector<ValueNumber> inputs;
  for (const Var& var : vars) {
    text += " " + to_text(var.type);
    if (outer.contains(var.name)) inputs.push_back(of(var, state));
  }
  for (const auto& [name, var] : assigned_vars({stmt})) {
    const std::string which = " " + std::to_string(std::ranges::find(vars, var) - vars.begin());
    if (state.vars.contains(name)) state.vars[name] = node(text + which, inputs);
    if (!var.type.is_value()) state.memory = unknown();
  }
}

}  // namespace heddle
