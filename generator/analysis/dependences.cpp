#include "generator/analysis/dependences.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "generator/analysis/integer_system.h"
#include "generator/analysis/shape.h"
#include "ir/names.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// The first statement of `body` to read `var`, unless every iteration has set it by then.
std::optional<SourceLocation> first_read(const Block& body, const Var& var) {
  std::optional<SourceLocation> read;
  for (const Stmt& outer : body) {
    visit_stmts({outer}, [&](const Stmt& it) {
      const auto reads = [&](const Expr& operand) { return uses(operand, var); };
      if (!read && it.location().file && std::ranges::any_of(operands_of(it), reads))
        read = it.location();
    });
    if (read || (outer.as<Assign>() && outer.as<Assign>()->var == var)) break;
  }
  return read;
}

std::vector<Note> obstacles_in_variables(const Stmt& stmt, const ForLoop& loop) {
  const VarSet inner = declared_vars(loop.body);
  std::vector<Note> notes;
  const auto blame = [&](const Stmt& at, const Var& var, std::string_view what) {
    if (!notes.empty()) return;
    notes.push_back({at.location(), fmt::format("'{}' {}", stem_of(var.name), what)});
    if (const auto read = inner.contains(var.name) ? std::nullopt : first_read(loop.body, var))
      notes.push_back({*read, "and a later iteration may read it here"});
  };
  visit_stmts(loop.body, [&](const Stmt& it) {
    const auto* assign = it.as<Assign>();
    const auto* store = it.as<Store>();
    const auto* declare = it.as<Declare>();
    if (assign && !inner.contains(assign->var.name)) {
      blame(it, assign->var, "is set here, and its value outlives the iteration");
    }
    if (store && !store->array.type.is_pointer() && !inner.contains(store->array.name)) {
      blame(it, store->array, "is written here, and its cells outlive the iteration");
    }
    if (declare && declare->var.type.is_pointer()) {
      blame(it, declare->var, "may point into a different array in each iteration");
    }
  });
  if (notes.empty() && exits_early(loop.body)) {
    notes.push_back(
        {stmt.location(), "'break', 'continue' or 'return' can cut an iteration short"});
  }
  return notes;
}

// Whether `first` in one iteration and `second` in a later one may agree in all coordinates.
bool may_meet(const Access& first, const std::vector<Polynomial>& first_at, const Access& second,
              const std::vector<Polynomial>& second_at, const Var& counter) {
  // The later iteration has counters of its own from this loop inwards.
  Substitution later;
  const std::vector<Var>& counters = second.domain.counters();
  for (auto it = std::ranges::find(counters, counter); it != counters.end(); ++it) {
    later[it->name] = Var{it->name + "'", it->type};
  }
  const auto in_later = [&](const Polynomial& value) {
    return Polynomial(substitute(value.to_expr(), later));
  };

  IntegerSystem system;
  for (size_t at = 0; at < first_at.size(); ++at) {
    // A coordinate that depends on data may be anything.
    if (!first.domain.is_static(first_at[at].to_expr())) continue;
    if (!second.domain.is_static(second_at[at].to_expr())) continue;
    system.require_zero(first_at[at] - in_later(second_at[at]));
  }
  system.require_nonnegative(Polynomial(later.at(counter.name)) - Polynomial(counter) - 1);
  for (const Polynomial& fact : first.domain.facts()) system.require_nonnegative(fact);
  for (const Polynomial& fact : second.domain.facts()) system.require_nonnegative(in_later(fact));
  return std::move(system).may_have_solution();
}

// One of each kind: a[i] += x has a load and a store, and the store stands for both.
std::vector<Access> without_repeats(const std::vector<Access>& accesses) {
  std::vector<Access> distinct;
  for (const Access& access : accesses) {
    const auto twin = std::ranges::find_if(distinct, [&](const Access& it) {
      return it.index == access.index && it.domain.counters() == access.domain.counters() &&
             it.domain.facts() == access.domain.facts();
    });
    if (twin == distinct.end()) {
      distinct.push_back(access);
    } else if (access.is_write) {
      *twin = access;
    }
  }
  return distinct;
}

std::vector<Note> describe_conflict(const Access& first, const Access& second, const Var& counter) {
  const auto verb = [](const Access& access) { return access.is_write ? "write" : "read"; };
  return {
      {first.location, fmt::format("one iteration of '{}' may {} a cell of '{}' here",
                                   counter_name(counter), verb(first), stem_of(first.array.name))},
      {second.location, fmt::format("and a later one may {} the same cell here", verb(second))}};
}

// Tries the flat subscripts first, since they need no assumptions.
void judge_array(const std::vector<Access>& accesses, const Var& counter, LoopVerdict& verdict) {
  std::optional<Shape> shape;
  for (size_t a = 0; a < accesses.size(); ++a) {
    for (size_t b = 0; b < accesses.size(); ++b) {
      const Access& first = accesses[a];
      const Access& second = accesses[b];
      if (!first.is_write && !second.is_write) continue;
      if (!may_meet(first, {first.index}, second, {second.index}, counter)) continue;
      if (!shape) shape = shape_of(accesses);
      if (!shape ||
          may_meet(first, shape->coordinates[a], second, shape->coordinates[b], counter)) {
        verdict.obstacles = describe_conflict(first, second, counter);
        return;
      }
    }
  }
  if (shape) {
    verdict.assumptions.insert(verdict.assumptions.end(), shape->assumptions.begin(),
                               shape->assumptions.end());
  }
}

}  // namespace

std::string counter_name(const Var& counter) {
  constexpr std::string_view suffix = "_trip";
  const std::string name = stem_of(counter.name);
  return name.ends_with(suffix) ? name.substr(0, name.size() - suffix.size()) : name;
}

LoopVerdict judge_loop(const Block& region, const Stmt& loop) {
  const ForLoop& it = *loop.as<ForLoop>();
  if (auto notes = obstacles_in_variables(loop, it); !notes.empty()) return {std::move(notes)};

  std::vector<Access> accesses = accesses_in(region);
  std::erase_if(accesses, [&](const Access& access) { return !access.is_inside(it.counter); });
  LoopVerdict verdict;
  for (const auto& [name, array] : stored_arrays(it.body)) {
    judge_array(without_repeats(accesses_to(array, accesses)), it.counter, verdict);
    if (!verdict.is_parallel()) break;
  }
  verdict.is_only_suspected = std::ranges::none_of(accesses, [&](const Access& access) {
    return access.is_write && access.domain.is_parameter(access.subscript);
  });
  return verdict;
}

}  // namespace heddle
