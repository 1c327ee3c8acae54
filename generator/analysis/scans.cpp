#include "generator/analysis/scans.h"

#include <algorithm>
#include <ranges>

#include "generator/analysis/accesses.h"
#include "generator/analysis/integers/ranges.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Stands for a statement of which only the loads matter.
Stmt evaluation_of(const Expr& value) { return make(Declare{{"'value", value.type()}, value}); }

Block without_updates(const Block& block) {
  return rewrite_stmts(block, [](const Stmt& stmt) -> Block {
    return {stmt.as<Reduce>() ? evaluation_of(stmt.as<Reduce>()->values.front()) : stmt};
  });
}

std::vector<Reduce> reductions_if_read(const Block& body, bool are_read) {
  std::vector<Reduce> all = reductions_out_of(body);
  const VarSet read = all.empty() ? VarSet() : used_vars(without_updates(body));
  std::erase_if(all, [&](const Reduce& it) {
    const Var* var = it.cells.front().as<Var>();
    return (var && read.contains(var->name)) != are_read;
  });
  return all;
}

// Walks backwards, keeping what the statements after it need.
struct Slicer {
  std::vector<Reduce> running;
  VarSet needed;
  bool needs_a_store = false;

  Block slice(const Block& block) {
    Block kept;
    for (const Stmt& original : std::views::reverse(block)) {
      const Stmt stmt = map_bodies(original, [&](const Block& body) { return slice(body); });
      if (const auto* store = stmt.as<Store>()) needs_a_store |= needed.contains(store->array.name);
      if (!is_needed(stmt)) continue;
      const auto* reduce = stmt.as<Reduce>();
      for (const Expr& operand : reduce ? reduce->values : operands_of(stmt))
        needed.merge(used_vars(operand));
      kept.push_back(stmt);
    }
    std::ranges::reverse(kept);
    return kept;
  }

  bool is_needed(const Stmt& stmt) const {
    if (const auto* it = stmt.as<Declare>()) return needed.contains(it->var.name);
    if (const auto* it = stmt.as<Assign>()) return needed.contains(it->var.name);
    if (const auto* it = stmt.as<Reduce>())
      return std::ranges::count(running, it->cells, &Reduce::cells) > 0;
    return std::ranges::any_of(bodies_of(stmt), [](const Block* it) { return !it->empty(); });
  }
};

// Whether the statement is the loop's only update of a count, by one, that cannot repeat a value.
bool is_count(const Stmt& stmt, const ForLoop& loop) {
  const auto* reduce = stmt.as<Reduce>();
  if (!reduce || reduce->op != ReduceOp::Add || constant_value(reduce->values.front()) != 1)
    return false;
  const auto updates =
      std::ranges::count(stmts_in<Reduce>(loop.body), reduce->cells, &Reduce::cells);
  const Type& type = reduce->cells.front().type();
  const bool is_brief = type == unsigned_type && Ranges().of(trip_count(loop)).high <= UINT32_MAX;
  return updates == 1 && (type == int_type || type.element_bytes() == 8 || is_brief);
}

// The stores of `block` at the count that its statement `update` raises.
void find_counted_stores(const Block& block, const Stmt& update, const ForLoop& loop,
                         std::vector<CountedStore>& found) {
  const Var count = *update.as<Reduce>()->cells.front().as<Var>();
  const VarSet assigned = assigned_vars(loop.body);
  const Domain domain({make(loop)});
  std::vector<std::pair<Var, int>> steps = {{count, 0}};  // The count and its copies.
  for (const Stmt& stmt : block) {
    if (&stmt == &update) steps.front().second = 1;
    const auto* copy = stmt.as<Declare>();
    if (copy && copy->value && copy->value == count && !assigned.contains(copy->var.name))
      steps.emplace_back(copy->var, steps.front().second);
    const auto* store = stmt.as<Store>();
    if (!store || accesses_to(store->array, accesses_in(loop.body)).size() != 1) continue;
    for (const auto& [var, step] : steps) {
      const Polynomial place(cast(index_type, var));
      const Expr offset = (Polynomial(store->subscripts.front()) - place + step).to_expr();
      if (domain.is_parameter(offset)) found.push_back({store->array, count, offset});
    }
  }
}

}  // namespace

std::vector<Reduce> running_values_of(const Block& body) { return reductions_if_read(body, true); }

std::vector<Reduce> results_of(const Block& body) { return reductions_if_read(body, false); }

bool is_scan(const ForLoop& loop) {
  return loop.binding == Binding::Team && !running_values_of(loop.body).empty();
}

bool holds_scan(const Block& block) { return contains_stmt<ForLoop>(block, is_scan); }

Block aggregate_of(const Block& block) { return Slicer{running_values_of(block)}.slice(block); }

std::vector<CountedStore> counted_stores(const ForLoop& loop) {
  std::vector<CountedStore> found;
  visit_stmts({make(loop)}, [&](const Stmt& outer) {
    for (const Block* block : bodies_of(outer)) {
      for (const Stmt& stmt : *block) {
        if (is_count(stmt, loop)) find_counted_stores(*block, stmt, loop, found);
      }
    }
  });
  return found;
}

Block without_stores(const Block& block, const std::vector<CountedStore>& stores) {
  return rewrite_stmts(block, [&](const Stmt& stmt) -> Block {
    const auto* store = stmt.as<Store>();
    const bool goes = store && std::ranges::count(stores, store->array, &CountedStore::array) > 0;
    return {goes ? evaluation_of(store->value) : stmt};
  });
}

bool is_sound_scan(const ForLoop& loop) {
  Slicer slicer{running_values_of(loop.body)};
  VarSet running;
  for (const Reduce& it : slicer.running) running.merge(used_vars(it.cells.front()));
  slicer.slice(loop.body);
  if (slicer.needs_a_store || intersect(slicer.needed, running)) return false;

  // To the dependence test, a running value is any that the iteration comes up with.
  ForLoop apart = loop;
  apart.body.clear();
  for (const auto& [name, var] : running) apart.body.push_back(make(Declare{var}));
  append(apart.body, without_updates(without_stores(loop.body, counted_stores(loop))));
  return is_surely_parallel(make(apart));
}

}  // namespace heddle
