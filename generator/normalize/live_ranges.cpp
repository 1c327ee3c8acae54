// Numbers every value as static single assignment does, then joins the values that meet at a read.
#include "generator/normalize/live_ranges.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "generator/normalize/renaming.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

struct Value {
  Var origin;
  std::vector<size_t> sources;  // Where paths meet: the values that arrive.
  bool is_assigned = false;
  bool is_read = false;
  size_t leader = 0;  // Followed to its end, the earliest value of the same live range.
};

// The number of each variable's value at one point, or nothing where control cannot arrive. Each
// branch and loop copies it, so it is flat, with a slot for each variable.
using State = std::optional<std::vector<size_t>>;
constexpr size_t no_value = SIZE_MAX;

// Until live ranges are known, a variable is written as '#' and the number of its value.
class Numbering {
 public:
  explicit Numbering(const Function& function) {
    for (const Parameter& parameter : function.parameters) define(parameter.var);
    body_ = number(function.body);
  }

  const Block& body() const { return body_; }
  std::vector<Value> take_values() { return std::move(values_); }

 private:
  struct LoopExits {
    std::vector<State> breaks, continues;
  };

  size_t add(const Var& origin, std::vector<size_t> sources = {}) {
    values_.push_back({origin, std::move(sources), false, false, values_.size()});
    return values_.size() - 1;
  }

  size_t& value_of(const std::string& name) {
    const size_t slot = slots_.try_emplace(name, slots_.size()).first->second;
    std::vector<size_t>& state = state_.value();
    state.resize(slots_.size(), no_value);
    return state[slot];
  }

  size_t define(const Var& var) { return value_of(var.name) = add(var); }

  Var placeholder(size_t value) const {
    return {"#" + std::to_string(value), values_[value].origin.type};
  }

  Var read(const Var& var) {
    const size_t value = value_of(var.name);
    if (value == no_value) return var;
    values_[value].is_read = true;
    return placeholder(value);
  }

  Expr read(const Expr& expr) {
    return map_reads(expr, [&](const Var& var) { return read(var); });
  }

  Stmt assign(const Var& var, const Expr& value, const SourceLocation& location) {
    const size_t defined = define(var);
    values_[defined].is_assigned = true;
    return make(Assign{placeholder(defined), value}, location);
  }

  void join(const std::vector<State>& others) {
    for (const State& other : others) {
      if (!state_) state_ = other;
      if (!state_ || !other) continue;
      for (size_t slot = 0; slot < std::min(state_->size(), other->size()); ++slot) {
        size_t& value = (*state_)[slot];
        const size_t arriving = (*other)[slot];
        if (value == arriving || value == no_value || arriving == no_value) continue;
        value = add(Var(values_[value].origin), {value, arriving});
      }
    }
  }

  Block number(const Block& block) {
    Block result;
    for (const Stmt& stmt : block) {
      if (!state_) break;
      append(result, number_stmt(stmt));
    }
    return result;
  }

  Block number_stmt(const Stmt& original) {
    const SourceLocation& location = original.location();
    if (const auto* it = original.as<While>()) return {make(number_loop(*it), location)};
    const Stmt stmt = map_reads(original, [&](const Var& var) { return read(var); });
    if (const auto* it = stmt.as<Declare>()) {
      define(it->var);
      if (!it->value) return {stmt};
      return {make(Declare{it->var}, location), assign(it->var, it->value, location)};
    }
    if (const auto* it = stmt.as<Assign>()) return {assign(it->var, it->value, location)};
    if (const auto* it = stmt.as<IfThenElse>()) return {make(number_branch(*it), location)};
    if (stmt.as<ForLoop>()) {
      return {
          map_bodies(stmt, [&](const Block& it) { return number_loop({all_of({}), it}).body; })};
    }
    if (const auto* it = stmt.as<Exit>()) {
      if (it->kind == ExitKind::Break) exits_.breaks.push_back(state_);
      if (it->kind == ExitKind::Continue) exits_.continues.push_back(state_);
      state_.reset();
    }
    return {stmt};
  }

  IfThenElse number_branch(IfThenElse branch) {
    State other = state_;
    branch.then_body = number(branch.then_body);
    std::swap(state_, other);
    branch.else_body = number(branch.else_body);
    join({other});
    return branch;
  }

  While number_loop(While loop) {
    std::map<std::string, size_t> carried;
    for (const auto& [name, var] : assigned_vars({make(loop)})) {
      size_t& value = value_of(name);
      if (value != no_value) carried[name] = value = add(var, {value});
    }
    const State head = state_;
    const LoopExits outer = std::exchange(exits_, {});
    loop.condition = read(loop.condition);
    loop.body = number(loop.body);
    join(exits_.continues);
    loop.next = number(loop.next);
    for (const auto& [name, value] : carried) {
      if (state_) values_[value].sources.push_back(value_of(name));
    }
    state_ = head;
    join(std::exchange(exits_, outer).breaks);
    return loop;
  }

  std::vector<Value> values_;
  std::map<std::string, size_t> slots_;
  State state_{std::in_place};
  LoopExits exits_;
  Block body_;
};

size_t leader_of(const std::vector<Value>& values, size_t value) {
  while (values[value].leader != value) value = values[value].leader;
  return value;
}

void join_read_values(std::vector<Value>& values) {
  std::vector<size_t> pending;
  for (size_t value = 0; value < values.size(); ++value) {
    if (values[value].is_read) pending.push_back(value);
  }
  while (!pending.empty()) {
    const size_t value = pending.back();
    pending.pop_back();
    for (const size_t source : values[value].sources) {
      const auto [first, second] =
          std::minmax({leader_of(values, value), leader_of(values, source)});
      values[second].leader = first;
      values[first].is_assigned |= values[second].is_assigned;
      if (!std::exchange(values[source].is_read, true)) pending.push_back(source);
    }
  }
}

}  // namespace

Function split_live_ranges(Function function) {
  Numbering numbering(function);
  std::vector<Value> values = numbering.take_values();
  join_read_values(values);

  Names names(function);
  std::vector<Var> vars(values.size());
  std::map<std::string, std::vector<Declare>> parts;
  for (size_t index = 0; index < values.size(); ++index) {
    const Value& value = values[index];
    const bool is_argument = index < function.parameters.size();
    if (value.leader != index) {
      vars[index] = vars[value.leader];
    } else if (is_argument && !value.is_assigned) {
      vars[index] = value.origin;
    } else if (value.is_assigned || value.is_read) {
      vars[index] = names.fresh(value.origin.name, value.origin.type);
      parts[value.origin.name].push_back({vars[index], is_argument ? Expr(value.origin) : Expr()});
    }
  }

  const auto named = [&](const Var& var) {
    return var.name.starts_with('#') ? vars[std::stoul(var.name.substr(1))] : var;
  };
  Block body;
  for (const Parameter& parameter : function.parameters) {
    body.push_back(make(Declare{parameter.var}, function.location));
  }
  append(body, numbering.body());
  function.body = rewrite_stmts(body, [&](const Stmt& numbered) -> Block {
    const Stmt stmt = map_reads(numbered, named);
    const SourceLocation& location = stmt.location();
    if (const auto* it = stmt.as<Assign>()) {
      return {make(Assign{named(it->var), it->value}, location)};
    }
    if (!stmt.as<Declare>()) return {stmt};
    return mapped(parts[stmt.as<Declare>()->var.name],
                  [&](auto& it) { return make(it, location); });
  });
  return function;
}

}  // namespace heddle
