#include "generator/analysis/dependences.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <ranges>
#include <utility>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/meanings.h"
#include "ir/expr.h"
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

bool has_parity(const Expr& value) { return any_expr(value, as_parity); }

// The colours of a board that wraps around alternate only if its sides are even. Those are what a
// subscript divides by, or what it tests for and chooses.
std::vector<Expr> wrapped_sides(const Access& first, const Access& second) {
  VarSet used;
  for (const Expr& subscript : {first.subscript, second.subscript}) {
    if (!has_parity(subscript)) return {};
    visit_exprs(subscript, [&](const Expr& node) {
      const auto* it = node.as<Binary>();
      if (it && it->op == BinaryOp::Mod) used.merge(used_vars(it->right));
      if (const auto* choice = node.as<Select>()) {
        const auto* test = choice->condition.as<Binary>();
        for (const Expr& part :
             {choice->if_true, choice->if_false, test ? test->right : choice->if_true}) {
          if (first.domain.is_parameter(part)) used.merge(used_vars(part));
        }
      }
    });
  }
  std::vector<Expr> sides;
  for (const auto& [name, var] : used) {
    if (var.type.is_signed() && first.domain.is_parameter(var))
      sides.push_back(cast(index_type, var));
  }
  return sides;
}

// Whether the two may agree in all coordinates, where `system` holds too.
bool may_agree(const Access& first, const std::vector<Polynomial>& first_at, const Access& second,
               const std::vector<Polynomial>& second_at, Meeting meeting,
               IntegerSystem system = {}) {
  // Inside the shared loops, the second has counters of its own.
  Substitution later;
  const std::vector<Var>& counters = second.domain.counters();
  for (const Var& counter : counters | std::views::drop(meeting.shared_loops))
    later[counter.name] = Var{counter.name + "'", counter.type};
  const auto in_later = [&](const Polynomial& value) {
    return Polynomial(substitute(value.to_expr(), later));
  };

  std::vector<Expr> compared;
  for (size_t at = 0; at < first_at.size(); ++at) {
    // A coordinate that depends on data may be anything.
    if (!first.domain.is_static(first_at[at].to_expr())) continue;
    if (!second.domain.is_static(second_at[at].to_expr())) continue;
    const Polynomial gap = first_at[at] - in_later(second_at[at]);
    system.require_zero(gap);
    compared.push_back(gap.to_expr());
  }
  // Meanings multiply isl's cases, and it takes a parity for them to tell cells apart.
  if (std::ranges::any_of(compared, has_parity))
    require_meanings(compared, system, Remainders::Wraps);
  if (meeting.is_carried) {
    const Var& counter = counters[meeting.shared_loops];
    system.require_nonnegative(Polynomial(later.at(counter.name)) - Polynomial(counter) - 1);
  }
  for (const Polynomial& fact : first.domain.facts()) system.require_nonnegative(fact);
  for (const Polynomial& fact : second.domain.facts()) system.require_nonnegative(in_later(fact));
  return std::move(system).may_have_solution();
}

// For two rows that a pitch sets apart, the test that it is longer than they are. Otherwise null.
Expr when_rows_are_apart(const Access& first, const Access& second) {
  const Polynomial gap = first.index - second.index;
  const auto is_pitched = [&](const Polynomial::Term& it) {
    return it.factors.size() > 1 && uses_any(Polynomial(it).to_expr(), used_vars(gap.to_expr()));
  };
  if (gap.as_constant() || !first.domain.is_parameter(gap.to_expr()) ||
      first.domain.counters() != second.domain.counters() ||
      std::ranges::none_of(first.index.terms(), is_pitched))
    return {};
  const Domain both = first.domain.shared_with(second.domain);
  const auto least = bound(first.index, both, Side::Lower);
  const auto most = bound(first.index, both, Side::Upper);
  if (!least || !most || uses_any((*most - *least).to_expr(), used_vars(gap.to_expr()))) return {};
  return at_most(*most - *least + 1, absolute(gap, both));
}

int64_t constant_term(const Polynomial& value) {
  const auto term =
      std::ranges::find_if(value.terms(), [](auto& it) { return it.factors.empty(); });
  return term == value.terms().end() ? 0 : term->coefficient;
}

// One of each kind: a[i] += x has a load and a store, and the store stands for both.
std::vector<Access> without_repeats(const std::vector<Access>& accesses) {
  std::vector<Access> distinct;
  std::map<int64_t, std::vector<size_t>> by_constant_term;
  for (const Access& access : accesses) {
    std::vector<size_t>& similar = by_constant_term[constant_term(access.index)];
    const auto twin = std::ranges::find_if(similar, [&](size_t at) {
      const Access& it = distinct[at];
      return it.index == access.index && it.domain.counters() == access.domain.counters() &&
             it.domain.facts() == access.domain.facts();
    });
    if (twin == similar.end()) {
      similar.push_back(distinct.size());
      distinct.push_back(access);
    } else if (access.is_write) {
      distinct[*twin] = access;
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

// Accesses in the same loops whose subscripts differ by constants, as one that stands for them all.
struct Family {
  Access common;
  int64_t least = 0, most = 0;  // What its members add to that one's subscript.
};

std::vector<Family> families_of(const std::vector<Access>& accesses) {
  std::vector<Family> families;
  for (const Access& access : accesses) {
    const auto offset_in = [&](const Family& it) {
      return it.common.domain.counters() == access.domain.counters()
                 ? (access.index - it.common.index).as_constant()
                 : std::nullopt;
    };
    const auto family =
        std::ranges::find_if(families, [&](const Family& it) { return offset_in(it).has_value(); });
    if (family == families.end()) {
      families.push_back({access});
      continue;
    }
    const int64_t offset = offset_in(*family).value_or(0);
    family->least = std::min(family->least, offset);
    family->most = std::max(family->most, offset);
    family->common.is_write |= access.is_write;
    family->common.domain = family->common.domain.shared_with(access.domain);
  }
  return families;
}

bool may_carry(const Family& first, const Family& second, const Var& counter) {
  if (!first.common.is_write && !second.common.is_write) return false;
  const Polynomial gap(Var{"'gap", index_type});
  IntegerSystem system;
  system.require_nonnegative(gap - (first.least - second.most));
  system.require_nonnegative(first.most - second.least - gap);
  return may_agree(first.common, {first.common.index + gap}, second.common, {second.common.index},
                   carried_by(counter, first.common), std::move(system));
}

// A coarse test that spares long bodies a test of each pair. False means "not shown".
bool families_stay_apart(const std::vector<Access>& accesses, const Var& counter) {
  constexpr size_t least_members = 3;  // On average.
  const std::vector<Family> families = families_of(accesses);
  if (accesses.size() < families.size() * least_members) return false;
  return std::ranges::none_of(families, [&](const Family& first) {
    return std::ranges::any_of(families,
                               [&](const Family& it) { return may_carry(first, it, counter); });
  });
}

void judge_array(const std::vector<Access>& accesses, const Var& counter, LoopVerdict& verdict) {
  CellComparer cells(accesses);
  for (size_t a = 0; a < accesses.size(); ++a) {
    const Meeting later = carried_by(counter, accesses[a]);
    for (size_t b = 0; b < accesses.size(); ++b) {
      if (!accesses[a].is_write && !accesses[b].is_write) continue;
      if (!cells.may_meet(a, b, later)) continue;
      verdict.obstacles = describe_conflict(accesses[a], accesses[b], counter);
      return;
    }
  }
  std::ranges::copy(cells.assumptions(), std::back_inserter(verdict.assumptions));
}

}  // namespace

Meeting carried_by(const Var& counter, const Access& access) {
  const std::vector<Var>& counters = access.domain.counters();
  return {static_cast<size_t>(std::ranges::find(counters, counter) - counters.begin()), true};
}

CellComparer::Offset CellComparer::offset_of(size_t access) {
  while (offsets_.size() <= access) {
    const Access& next = accesses_[offsets_.size()];
    const auto distance = [&](size_t to) {
      return (next.index - accesses_[to].index).as_constant();
    };
    const auto found = std::ranges::find_if(leaders_, [&](size_t leader) {
      const Domain& domain = accesses_[leader].domain;
      return domain.counters() == next.domain.counters() && domain.facts() == next.domain.facts() &&
             distance(leader);
    });
    const size_t leader = found != leaders_.end() ? *found : leaders_.emplace_back(offsets_.size());
    offsets_.push_back({leader, distance(leader).value_or(0)});
  }
  return offsets_[access];
}

bool CellComparer::may_meet_when_flat(size_t first, size_t second, Meeting meeting) {
  const Offset one = offset_of(first);
  const Offset other = offset_of(second);
  const auto [answer, is_new] =
      flat_answers_.try_emplace({one.leader, other.leader, one.cells - other.cells,
                                 meeting.shared_loops, meeting.is_carried});
  const Access& a = accesses_[first];
  const Access& b = accesses_[second];
  if (is_new) answer->second = may_agree(a, {a.index}, b, {b.index}, meeting);
  return answer->second;
}

// Tries the flat subscripts first, since they need no assumptions.
bool CellComparer::may_meet(size_t first, size_t second, Meeting meeting) {
  if (!may_meet_when_flat(first, second, meeting)) return false;
  const Access& a = accesses_[first];
  const Access& b = accesses_[second];
  if (!std::exchange(is_shape_sought_, true)) shape_ = shape_of(accesses_);
  if (!shape_) {
    const Expr apart = when_rows_are_apart(a, b);
    if (apart) add_conjuncts(apart, assumptions_);
    return !apart;
  }
  const auto agree_in = [&](IntegerSystem system) {
    return may_agree(a, shape_->coordinates[first], b, shape_->coordinates[second], meeting,
                     std::move(system));
  };
  std::vector<Expr> needed = shape_->assumptions;
  if (agree_in({})) {
    const std::vector<Expr> sides = wrapped_sides(a, b);
    IntegerSystem even;
    for (const Expr& side : sides) {
      even.require_zero(Polynomial(side) -
                        Polynomial(Var{"'half" + std::to_string(needed.size()), index_type}) * 2);
      needed.push_back(binary(BinaryOp::Equal, side % 2, index_constant(0)));
    }
    if (sides.empty() || agree_in(std::move(even))) return true;
  }
  for (const Expr& it : needed) add_conjuncts(it, assumptions_);
  return false;
}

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
    const std::vector<Access> own = accesses_to(array, accesses);
    if (!families_stay_apart(own, it.counter))
      judge_array(without_repeats(own), it.counter, verdict);
    if (!verdict.is_parallel()) break;
  }
  verdict.is_only_suspected = std::ranges::none_of(accesses, [&](const Access& access) {
    return access.is_write && access.domain.is_parameter(access.subscript);
  });
  return verdict;
}

}  // namespace heddle
