#include "generator/gpu/finish/restore_calls.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "generator/gpu/finish/value_graph.h"
#include "generator/gpu/lower/keep_float_steps.h"
#include "generator/normalize/count_loops.h"
#include "generator/normalize/privatize.h"
#include "generator/parallelize/nests/simplify_program.h"
#include "ir/names.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;
using State = ValueGraph::State;

// Each may double the ways through a function.
constexpr int most_returns = 10;

struct Pattern {
  Function function;
  std::string callee;  // As a kernel spells it.
  std::vector<ValueNumber> parameters;
  ValueNumber result = 0;
};

// As the passes leave an inlined copy of it.
Function as_on_device(Function function, const PassContext& context) {
  Diagnostics unheard;
  const PassContext quiet{context.target, unheard, context.strict_fp};
  Program program{std::move(function)};
  for (const PassFunction pass : {count_loops, privatize})
    program = pass(std::move(program), quiet);
  program.host.body = {make(Kernel{.body = program.host.body})};
  program = simplify_program(keep_float_steps(std::move(program), quiet), quiet);
  const auto kernels = stmts_in<Kernel>(program.host.body);
  program.host.body = kernels.empty() || unheard.has_errors() ? Block{} : kernels.front().body;
  return std::move(program.host);
}

// Nothing unless each way through the block only computes, and ends by storing the result.
std::optional<ValueNumber> result_of(const Block& block, State state, ValueGraph& graph) {
  for (auto at = block.begin(); at != block.end(); ++at) {
    if (only_computes({*at})) {
      graph.run(*at, state);
      continue;
    }
    if (std::ranges::any_of(operands_of(*at), has_effect)) return {};
    if (const auto* store = at->as<Store>(); store && store->array.type.is_pointer()) {
      const bool is_last = at + 1 == block.end() || at[1].as<Exit>();
      return is_last ? std::optional(graph.of(store->value, state)) : std::nullopt;
    }
    const auto* branch = at->as<IfThenElse>();
    if (!branch) return {};
    const Block rest(at + 1, block.end());
    const auto taken = result_of(concat({branch->then_body, rest}), state, graph);
    const auto skipped = result_of(concat({branch->else_body, rest}), state, graph);
    if (!taken || !skipped) return {};
    return graph.choice(graph.of(branch->condition, state), *taken, *skipped,
                        stmts_in<Store>(block).front().value.type());
  }
  return {};
}

std::optional<Pattern> pattern_of(const Function& callee, const std::string& space,
                                  const PassContext& context, ValueGraph& graph) {
  Pattern it{as_on_device(callee, context), space + "::" + callee.name};
  State state;
  for (const Parameter& parameter :
       std::span(callee.parameters).first(callee.parameters.size() - 1))
    it.parameters.push_back(state.vars[parameter.var.name] = graph.unknown());
  if (stmts_in<Exit>(it.function.body).size() > most_returns) return {};
  const auto result = result_of(it.function.body, state, graph);
  // One operator on the arguments would be found all over code that never called it.
  if (!result || graph[*result].operands.empty() ||
      (std::ranges::is_permutation(graph[*result].operands, it.parameters) &&
       it.function.body.size() == 1 && !contains_expr<Call>(it.function.body)))
    return {};
  it.result = *result;
  return it;
}

// The integers from which subscripts are made. `explain` and the printer follow those.
VarSet in_subscripts(const Block& body) {
  VarSet found;
  const auto add = [&](const std::vector<Expr>& values) {
    for (const Expr& it : values) found.merge(used_vars(it));
  };
  for (const Load& it : exprs_in<Load>(body)) add(it.subscripts);
  for (const Address& it : exprs_in<Address>(body)) add(it.subscripts);
  for (const Store& it : stmts_in<Store>(body)) add(it.subscripts);
  for (size_t known = 0; std::exchange(known, found.size()) != found.size();) {
    visit_stmts(body, [&](const Stmt& stmt) {
      const auto it = as_definition(stmt);
      if (it && found.contains(it->var.name) && !it->var.type.is_float()) add({it->value});
    });
  }
  std::erase_if(found, [](const auto& entry) { return entry.second.type.is_float(); });
  return found;
}

// Drops what computes only for variables that are not `needed` after it.
Block without_dead_code(const Block& block, VarSet& needed, const VarSet& always_needed,
                        const ExprRewriter& without_calls) {
  Block kept;
  for (const Stmt& stmt : std::views::reverse(block)) {
    const VarSet given =
        stmt.as<Declare>() ? declared_vars({stmt}) : from_outside(assigned_vars({stmt}), {stmt});
    if (!given.empty() && !intersect(given, needed) && !intersect(given, always_needed) &&
        only_computes(rewrite_exprs({stmt}, without_calls)))
      continue;
    if (const auto* it = stmt.as<Declare>()) needed.erase(it->var.name);
    // A later trip may need what an earlier one leaves.
    const VarSet after = stmt.as<IfThenElse>() ? needed : united(needed, free_vars({stmt}));
    kept.push_back(map_bodies(stmt, [&](const Block& body) {
      VarSet inside = after;
      return without_dead_code(body, inside, always_needed, without_calls);
    }));
    needed.merge(free_vars({kept.back()}));
  }
  std::ranges::reverse(kept);
  return kept;
}

class Restorer {
 public:
  Restorer(std::span<const Pattern> patterns, ValueGraph& graph, const Function& function)
      : patterns_(patterns), graph_(graph), names_(function) {}

  Block run(const Block& body) {
    VarSet captured;
    graph_.untracked.clear();
    for (const Routine& it : stmts_in<Routine>(body)) {
      captured.merge(free_vars(it.body));
      graph_.untracked.merge(from_outside(assigned_vars(it.body), it.body));
    }
    for (const Address& it : exprs_in<Address>(body)) {
      if (it.array.type.is_value()) graph_.untracked.emplace(it.array.name, it.array);
    }
    in_subscripts_ = in_subscripts(body);
    Scope scope;
    for (const auto& [name, var] : free_vars(body)) enter(var, scope);
    const Block code = restored(body, scope);
    if (!has_matched_) return body;
    const auto without_calls = [&](const Expr& it) {
      const bool is_restored = it.as<Call>() && std::ranges::count(patterns_, it.as<Call>()->callee,
                                                                   &Pattern::callee) > 0;
      return is_restored ? constant(it.type(), 0) : it;
    };
    VarSet needed;
    return without_dead_code(code, needed, united(captured, graph_.untracked), without_calls);
  }

 private:
  struct Scope {
    State state;
    std::vector<Assign> declared;  // With their first values, if they have any.
  };

  void enter(const Var& var, Scope& scope) {
    if (!graph_.untracked.contains(var.name)) scope.state.vars[var.name] = graph_.unknown();
    scope.declared.push_back({var, {}});
  }

  // Only constants are known inside a loop, so that no call brings work into it.
  Scope inside(const Stmt& stmt, Scope scope) {
    if (stmt.as<IfThenElse>() && !has_effect(stmt.as<IfThenElse>()->condition)) return scope;
    const VarSet assigned = assigned_vars({stmt});
    for (auto& [name, value] : scope.state.vars) {
      if (!graph_[value].constant || assigned.contains(name) || stmt.as<Routine>())
        value = graph_.unknown();
    }
    scope.state.memory = graph_.unknown();
    for (Assign& it : scope.declared) it.value = {};
    if (const auto* loop = stmt.as<ForLoop>()) enter(loop->counter, scope);
    return scope;
  }

  Block restored(Block block, Scope scope) {
    Block code;
    for (size_t at = 0; at < block.size(); ++at) {
      const Stmt stmt = block[at];
      const Stmt outside = with_calls(stmt, scope);
      const Scope inner = bodies_of(stmt).empty() ? Scope() : inside(stmt, scope);
      Stmt whole = map_bodies(outside, [&](const Block& body) { return restored(body, inner); });
      if (const auto* loop = stmt.as<While>()) {
        While it = *whole.as<While>();
        it.next = loop->next;
        whole = make(std::move(it), stmt.location());
      }
      code.push_back(whole);
      graph_.run(stmt, scope.state);
      if (const auto* it = stmt.as<Declare>()) {
        const bool is_plain = it->value && !has_effect(it->value);
        scope.declared.push_back({it->var, is_plain ? it->value : Expr()});
      }
      // A result that took several statements gets a variable of its own, and they become dead.
      for (const auto& [name, var] : assigned_vars({stmt})) {
        const Block rest(block.begin() + static_cast<ptrdiff_t>(at) + 1, block.end());
        const auto declares_it = [&](const Stmt& it) {
          return it.as<Declare>() && it.as<Declare>()->var.name == name;
        };
        if (!scope.state.vars.contains(name) || in_subscripts_.contains(name) ||
            std::ranges::none_of(code, declares_it) || assigned_vars(rest).contains(name))
          continue;
        const Expr call = call_for(var, scope);
        if (!call) continue;
        const Var result = names_.fresh(stem_of(name), var.type);
        code.push_back(make(Declare{result, call}, stmt.location()));
        scope.state.vars[result.name] = scope.state.vars[name];
        scope.state.vars.erase(name);
        scope.declared.push_back({result, {}});
        std::ranges::copy(substitute(rest, {{name, result}}), block.end() - std::ssize(rest));
      }
    }
    return code;
  }

  Stmt with_calls(const Stmt& stmt, const Scope& scope) {
    const auto in = [&](const Expr& it) { return with_calls(it, scope); };
    if (std::ranges::any_of(operands_of(stmt), has_effect)) return stmt;
    if (const auto* it = stmt.as<Store>())
      return make(Store{it->array, it->subscripts, in(it->value)}, stmt.location());
    const auto definition = as_definition(stmt);
    const bool is_free = definition ? !in_subscripts_.contains(definition->var.name)
                                    : stmt.as<IfThenElse>() != nullptr;
    return is_free ? map_operands(stmt, in) : stmt;
  }

  Expr with_calls(const Expr& expr, const Scope& scope) {
    if (expr.as<Var>() || expr.as<Load>() || expr.as<Address>() || used_vars(expr).empty())
      return expr;
    if (Expr call = call_for(expr, scope)) return call;
    return map_operands(expr, [&](const Expr& it) { return with_calls(it, scope); });
  }

  // Null if it is no function's result.
  Expr call_for(const Expr& expr, const Scope& scope) {
    const ValueNumber value = graph_.of(expr, scope.state);
    for (const Pattern& pattern : patterns_) {
      std::map<ValueNumber, ValueNumber> found;
      if (!matches(pattern, pattern.result, value, found)) continue;
      const auto arguments = mapped(pattern.parameters, [&](ValueNumber it) {
        return found.contains(it) ? argument_for(found[it], expr, scope) : Expr();
      });
      if (std::ranges::any_of(arguments, [](const Expr& it) { return !it; })) continue;
      has_matched_ = true;
      return call(expr.type(), pattern.callee, arguments);
    }
    return {};
  }

  bool matches(const Pattern& pattern, ValueNumber part, ValueNumber value,
               std::map<ValueNumber, ValueNumber>& found) const {
    const auto [known, is_new] = found.try_emplace(part, value);
    if (!is_new) return known->second == value;
    if (std::ranges::count(pattern.parameters, part) > 0) return true;
    return !graph_[part].operation.empty() && graph_[part].operation == graph_[value].operation &&
           std::ranges::equal(
               graph_[part].operands, graph_[value].operands,
               [&](ValueNumber a, ValueNumber b) { return matches(pattern, a, b, found); });
  }

  // An expression for the value that is safe to evaluate here, or null.
  Expr argument_for(ValueNumber value, const Expr& whole, const Scope& scope) {
    if (graph_[value].constant) return graph_[value].constant;
    const auto has_it = [&](const Expr& it) { return it && graph_.of(it, scope.state) == value; };
    for (const auto& [var, first] : scope.declared) {
      if (first.as<Load>() && has_it(first) && has_it(var)) return first;
    }
    for (const auto& [var, first] : scope.declared) {
      if (has_it(var)) return var;
    }
    for (std::vector<Expr> parts = {whole}; !parts.empty();) {
      const Expr part = parts.back();
      parts.pop_back();
      if (has_it(part)) return with_calls(part, scope);
      const auto lazy = as_lazy(part);
      append(parts, lazy ? std::vector{lazy->condition} : operands_of(part));
    }
    for (const auto& [var, first] : scope.declared) {
      if (has_it(first)) return with_calls(first, scope);
    }
    return {};
  }

  std::span<const Pattern> patterns_;
  ValueGraph& graph_;
  Names names_;
  VarSet in_subscripts_;
  bool has_matched_ = false;
};

}  // namespace

Program restore_calls(Program lowered, const PassContext& context) {
  ValueGraph graph;
  std::vector<Pattern> patterns;
  for (const Function& callee : std::exchange(lowered.host.callees, {})) {
    if (auto it = pattern_of(callee, lowered.host.name + "_calls", context, graph))
      patterns.push_back(std::move(*it));
  }
  if (patterns.empty()) return lowered;
  // A function can call only smaller ones.
  std::ranges::stable_sort(patterns, std::greater(),
                           [](const Pattern& it) { return node_count(it.function.body); });
  std::set<std::string> called;
  const auto restore = [&](Function& function, std::span<const Pattern> callees) {
    function.body = Restorer(callees, graph, function).run(function.body);
    for (const Call& it : exprs_in<Call>(function.body)) called.insert(it.callee);
  };
  for (Function& kernel : lowered.kernels) restore(kernel, patterns);
  for (size_t at = 0; at < patterns.size(); ++at) {
    if (!called.contains(patterns[at].callee)) continue;
    Function function = patterns[at].function;
    restore(function, std::span(patterns).subspan(at + 1));
    lowered.host.callees.insert(lowered.host.callees.begin(), std::move(function));
  }
  return lowered;
}

}  // namespace heddle
