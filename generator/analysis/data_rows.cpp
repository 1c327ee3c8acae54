#include "generator/analysis/data_rows.h"

#include <algorithm>
#include <string>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/dependences.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

VarSet counters_of_data_rows(const Block& block) {
  const VarSet loaded = loaded_vars(block);
  VarSet counters;
  for (const ForLoop& loop : stmts_in<ForLoop>(block)) {
    if (depends_on_data(loop.begin + loop.end, loaded))
      counters.emplace(loop.counter.name, loop.counter);
  }
  return counters;
}

// Whether it walks a row of run-time length from a start such as offset[i] or i * (i + 1) / 2. A
// start such as to[i] * pitch is that of a scatter, whose rows seldom ascend.
bool has_own_start(const Access& access, const ForLoop& rows) {
  const auto walks = [&](const ForLoop& it) {
    return access.index.uses(it.counter) && !evaluate(collect_terms(it.end - it.begin));
  };
  const auto is_start = [&](const Polynomial::Term& it) {
    if (!access.domain.is_static(Polynomial(it).to_expr())) return it.factors.size() == 1;
    const auto* part = it.factors.size() == 1
                           ? as_binary(it.factors.front(), BinaryOp::Div, BinaryOp::ShiftRight)
                           : nullptr;
    const Polynomial whole = part ? Polynomial(part->left) : Polynomial(it);
    return std::ranges::any_of(whole.terms(), [&](const Polynomial::Term& term) {
      return std::ranges::count(term.factors, Expr(rows.counter)) > 1;
    });
  };
  return std::ranges::any_of(stmts_in<ForLoop>(rows.body), walks) &&
         std::ranges::any_of(access.index.terms(), is_start);
}

// The stores stay as the loads that they make.
Block without_stores_to(const VarSet& arrays, const Block& block) {
  return rewrite_stmts(block, [&](const Stmt& stmt) -> Block {
    const auto* store = stmt.as<Store>();
    if (!store || !arrays.contains(store->array.name)) return {stmt};
    return mapped(operands_of(stmt),
                  [](const Expr& it) { return make(Declare{{"'unused", it.type()}, it}); });
  });
}

// One iteration, in which each cell that gives a row's bounds is a parameter.
class Iteration {
 public:
  Iteration(const Block& region, const ForLoop& loop) : launcher_(region) {
    const VarSet changing = written_vars(region);
    Substitution values;
    for (const Declare& it : stmts_in<Declare>(loop.body)) {
      if (!it.value || !it.var.type.is_integer() || changing.contains(it.var.name)) continue;
      const Expr value = substitute(it.value, values);
      if (!uses_any(value, changing) && node_count(value) <= thresholds::most_value_nodes)
        values[it.var.name] = value;
    }
    body_ = substitute(loop.body, values);
    for (const Access& access : accesses_in(body_)) {
      if (!changing.contains(access.array.name)) name_if_certain(access);
    }
    body_ = rewrite_exprs(body_, [&](const Expr& node) {
      const auto named = std::ranges::find(cells_, node, [](auto& it) { return it.second; });
      return named == cells_.end() ? node : Var{named->first, node.type()};
    });
  }

  // The first cell of the array that it may touch, and the one after the last.
  std::optional<std::pair<Polynomial, Polynomial>> reach(const Var& array) const {
    const Domain place = Domain(body_).given(all_of(rising(array)), true);
    const auto values = mapped(accesses_to(array, accesses_in(body_, place)),
                               [](const Access& it) { return PlacedValue{it.index, it.domain}; });
    const auto first = bound(values, Side::Lower);
    const auto last = bound(values, Side::Upper);
    if (!first || !last) return {};
    return std::pair(*first, *last + 1);
  }

  // That no pitch of the array is negative, as rows that ascend need.
  std::vector<Expr> rising(const Var& array) const {
    std::vector<Expr> tests;
    for (const Access& access : accesses_to(array, accesses_in(body_))) {
      for (const auto& term : access.index.terms()) {
        for (const Expr& factor : term.factors) {
          if (term.factors.size() > 1 && launcher_.is_parameter(substitute(factor, cells_)))
            append_once(tests, at_most(0, Polynomial(factor)));
        }
      }
    }
    return tests;
  }

  Polynomial loading(const Polynomial& value) const {
    return Polynomial(substitute(value.to_expr(), cells_));
  }

  Polynomial with_zeros(const Polynomial& value) const {
    Substitution zeros;
    for (const auto& [name, cell] : cells_) zeros[name] = constant(cell.type(), 0);
    return Polynomial(simplify(substitute(value.to_expr(), zeros)));
  }

  // Under which the iteration loads the cells that `test` does.
  std::vector<Expr> conditions_for(const Expr& test) const {
    std::vector<Expr> all;
    for (const auto& [cell, condition] : conditions_) {
      if (any_expr(test, [&](const Expr& it) { return it == cell; })) append_once(all, condition);
    }
    return all;
  }

 private:
  void name_if_certain(const Access& access) {
    const Expr cell = load(access.array, {access.subscript});
    if (access.is_conditional || !cell.type().is_integer() ||
        !access.domain.is_parameter(access.subscript) ||
        std::ranges::any_of(cells_, [&](auto& it) { return it.second == cell; }))
      return;
    std::vector<std::pair<Expr, Expr>> conditions;
    for (const ForLoop& around : stmts_in<ForLoop>(body_)) {
      if (!access.is_inside(around.counter)) continue;
      if (!launcher_.is_parameter(around.begin + around.end)) return;
      conditions.emplace_back(cell, at_most(Polynomial(around.begin) + 1, Polynomial(around.end)));
    }
    append(conditions_, conditions);
    cells_["'cell" + std::to_string(cells_.size())] = cell;
  }

  const Domain launcher_;
  Block body_;
  Substitution cells_;
  std::vector<std::pair<Expr, Expr>> conditions_;
};

// Whether each row may begin later than a fixed cell.
bool moves_along(const Polynomial& first, const Var& counter) {
  const Expr value = first.to_expr();
  const auto* least = as_binary(value, BinaryOp::Min);
  return least ? uses(least->left, counter) && uses(least->right, counter) : first.uses(counter);
}

// Null if the rows would run into one another whatever the data, or as soon as one is not empty.
Expr test_for(const Var& array, const Iteration& iteration, const ForLoop& loop) {
  const auto reach = iteration.reach(array);
  if (!reach) return {};
  const auto in_next = [&](const Polynomial& it) {
    return Polynomial(substitute(it.to_expr(), {{loop.counter.name, loop.counter + 1}}));
  };
  const Polynomial room =
      in_next(iteration.with_zeros(reach->first)) - iteration.with_zeros(reach->second);
  const Polynomial first = iteration.loading(reach->first);
  const Polynomial end = iteration.loading(reach->second);
  const bool has_fixed_starts = first == iteration.with_zeros(reach->first);
  const bool is_even = iteration.with_zeros(reach->first).slope(loop.counter).has_value();
  if (!moves_along(first, loop.counter) || !end.uses(loop.counter) ||
      (has_fixed_starts && (room == 0 || room == 1)) ||
      (is_even && has_fixed_starts && !depends_on_data(end.to_expr(), {})) ||
      (is_even && (has_fixed_starts || iteration.with_zeros(reach->first) != 0) &&
       std::ranges::any_of(room.terms(), [](auto& it) { return it.coefficient < 0; })))
    return {};
  const Expr is_last = binary(BinaryOp::Equal, loop.counter + 1, loop.end);
  const Expr precedes = in_next(first) == end
                            ? constant(bool_type, 1)
                            : binary(BinaryOp::Or, is_last, at_most(end, in_next(first)));
  return simplify(all_of({at_most(first, end), precedes}));
}

}  // namespace

LoopVerdict judge_without(const VarSet& arrays, const Block& region, const Stmt& loop) {
  return judge_loop(without_stores_to(arrays, region), without_stores_to(arrays, {loop}).front());
}

bool has_data_rows(const Block& block) { return !counters_of_data_rows(block).empty(); }

std::optional<RowsVerdict> judge_rows(const Block& region, const Stmt& loop) {
  const ForLoop& rows = *loop.as<ForLoop>();
  const VarSet counters = counters_of_data_rows(rows.body);
  const VarSet stored = pointers_among(stored_arrays(rows.body));
  VarSet tested;
  for (const Access& access : accesses_in(rows.body)) {
    if (!access.is_write || (!uses_any(access.subscript, counters) && !has_own_start(access, rows)))
      continue;
    VarSet others = stored;
    others.erase(access.array.name);
    if (!judge_without(others, region, loop).is_parallel())
      tested.emplace(access.array.name, access.array);
  }
  if (tested.empty()) return {};
  const LoopVerdict rest = judge_without(tested, region, loop);
  if (!rest.is_parallel()) return {};

  const Iteration iteration(region, rows);
  std::vector<Expr> tests;
  std::vector<Expr> assumptions = rest.assumptions;
  for (const auto& [name, array] : tested) {
    const Expr test = test_for(array, iteration, rows);
    if (!test) return {};
    add_conjuncts(test, tests);
    append(assumptions, iteration.rising(array));
  }
  append(assumptions, iteration.conditions_for(all_of(tests)));
  return RowsVerdict{all_of(tests), assumptions};
}

}  // namespace heddle
