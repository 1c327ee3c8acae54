#include "generator/parallelize/reductions/find_reductions.h"

#include <algorithm>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/cells.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/parallelize/reductions/updates.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Whether each access is to a cell that the launcher knows, and that is plainly another's or not.
bool has_fixed_cells(const std::vector<Access>& accesses) {
  return std::ranges::all_of(accesses, [&](const Access& access) {
    const bool is_twin = access.subscript == accesses.front().subscript;
    const auto gap = (access.index - accesses.front().index).as_constant();
    return access.domain.is_parameter(access.subscript) && gap &&
           (is_twin || constant_value(access.subscript));
  });
}

// Regular subscripts are left to the other techniques, whose sums come out the same every time.
bool is_scattered(const std::vector<Access>& accesses) {
  return std::ranges::any_of(accesses, [](const Access& access) {
    return std::ranges::any_of(access.domain.counters(), [&](const Var& counter) {
      return motion_along(access, counter) == Motion::Irregular;
    });
  });
}

// A cell that each iteration sets before it reads it is a temporary, whose last value is kept.
Block with_temporaries(const Block& body, const Var& array, Names& names) {
  Block result = body;
  Block last_values;
  for (const Stmt& stmt : body) {
    const Store* store = stmt.as<Store>();
    if (!store || store->array != array) continue;
    const Load cell{array, store->subscripts};
    const Var probe{"'cell", array.type.element()};
    const Block probed = redirect_cell(result, cell, probe);
    const auto first = std::ranges::find_if(
        probed, [&](const Stmt& it) { return free_vars({it}).contains(probe.name); });
    const Assign* set = first != probed.end() ? first->as<Assign>() : nullptr;
    if (!set || uses(set->value, probe)) continue;
    const Var value = names.derived(array, "value", probe.type);
    result = with_cell_in_variable(result, cell, value);
    last_values.push_back(make(Store{array, store->subscripts, value}, stmt.location()));
  }
  return concat({result, last_values});
}

// Puts the value declared at `at` in the place of its uses, if nothing that it reads changes first.
bool forward_value(Block& block, size_t at) {
  const Declare declare = *block[at].as<Declare>();
  if (node_count(declare.value) > thresholds::most_value_nodes) return false;
  const VarSet inputs = used_vars(declare.value);
  Block result = block;
  bool is_stale = false;
  for (size_t later = at + 1; later < block.size(); ++later) {
    const Block stmt = {block[later]};
    const VarSet changed = written_vars(stmt);
    // Equal pointers may yet be allowed, so no load moves past a loop that stores.
    const bool spoils = intersect(changed, inputs) || contains_stmt<ForLoop, While>(stmt);
    if (changed.contains(declare.var.name)) return false;
    if (used_vars(stmt).contains(declare.var.name)) {
      if (is_stale || !bodies_of(block[later]).empty()) return false;
      result[later] = substitute(stmt, {{declare.var.name, declare.value}}).front();
    }
    is_stale |= spoils;
  }
  result.erase(result.begin() + static_cast<ptrdiff_t>(at));
  block = std::move(result);
  return true;
}

// t = s[0] + x; s[0] = t is the update s[0] = s[0] + x, as copies of structs and inlined calls
// spell it.
Block with_updates_in_place(Block block, const VarSet& arrays) {
  for (size_t at = 0; at < block.size();) {
    const auto* declare = block[at].as<Declare>();
    if (declare && declare->value && uses_any(declare->value, arrays) && forward_value(block, at))
      continue;
    block[at] =
        map_bodies(block[at], [&](const Block& it) { return with_updates_in_place(it, arrays); });
    ++at;
  }
  return block;
}

// Makes `if (a && x > top)` two tests, so that the second can be a selection.
Block with_last_tests_apart(const Block& body, const VarSet& arrays) {
  return rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
    const auto* branch = stmt.as<IfThenElse>();
    const auto* both = branch ? as_binary(branch->condition, BinaryOp::And) : nullptr;
    if (!both || !branch->else_body.empty() || !uses_any(both->right, arrays)) return {stmt};
    return {make(IfThenElse{both->left, {make(IfThenElse{both->right, branch->then_body})}})};
  });
}

class Rewriter {
 public:
  Rewriter(const ForLoop& loop, bool strict_fp) : order_(loop.counter), strict_fp_(strict_fp) {}

  VarSet fixed, scattered;  // The arrays to rewrite.

  Block rewrite(const Block& block) const {
    Block result;
    for (const Stmt& stmt : block) {
      const auto inside = [&](const Block& it) { return rewrite(it); };
      const auto update = rewritten(stmt);
      append(result, update ? *update : Block{map_bodies(stmt, inside)});
    }
    return result;
  }

 private:
  std::optional<Block> rewritten(const Stmt& stmt) const {
    const auto reduce = as_update(stmt, order_);
    if (!reduce) return {};
    if (strict_fp_ && regroups_floats(*reduce)) return {};
    const auto is_fixed = [&](const Expr& cell) { return fixed.contains(holder_of(cell).name); };
    if (std::ranges::all_of(reduce->cells, is_fixed)) return in_steps(*reduce, stmt);

    const Var& array = holder_of(reduce->cells.front());
    const bool has_atomic = reduce->op == ReduceOp::Add && array.type.element_bytes() >= 4;
    if (!has_atomic || !scattered.contains(array.name)) return {};
    const Expr amount = simplify(cast(array.type.element(), reduce->values.front()));
    return Block{atomic_add(reduce->cells.front(), amount, stmt.location())};
  }

  Expr order_;
  bool strict_fp_;
};

bool agree(const Reduce& a, const Reduce& b) {
  const bool share_a_cell = std::ranges::find_first_of(a.cells, b.cells) != a.cells.end();
  return !share_a_cell ||
         (a.op == b.op && a.cells == b.cells && a.values.front().type() == b.values.front().type());
}

// Arrays that are still loaded or stored, or whose updates are of different kinds.
VarSet spoiled_arrays(const Block& body) {
  VarSet spoiled;
  const auto spoil = [&](const Var& array) { spoiled.emplace(array.name, array); };
  for (const Access& access : accesses_in(body)) spoil(access.array);
  std::vector<Reduce> seen;
  for (const Reduce& reduce : stmts_in<Reduce>(body)) {
    if (!std::ranges::all_of(seen, [&](const Reduce& it) { return agree(it, reduce); })) {
      for (const Expr& cell : reduce.cells) spoil(holder_of(cell));
    }
    seen.push_back(reduce);
  }
  return spoiled;
}

}  // namespace

VarSet scattered_arrays(const Block& region) {
  VarSet arrays;
  for (const Access& it : accesses_in(region)) {
    if (it.is_write && is_scattered({it})) arrays.emplace(it.array.name, it.array);
  }
  return arrays;
}

Block with_plain_updates(const Block& body, const VarSet& arrays) {
  return with_last_tests_apart(with_updates_in_place(body, arrays), arrays);
}

std::optional<Reductions> find_reductions(const Stmt& loop, bool strict_fp, Names& names,
                                          const VarSet& overlapping) {
  ForLoop it = *loop.as<ForLoop>();
  if (exits_early(it.body)) return {};
  Rewriter rewriter(it, strict_fp);
  const std::vector<Access> accesses = accesses_in({loop});
  for (const auto& [name, array] : stored_arrays(it.body)) {
    const std::vector<Access> own = accesses_to(array, accesses);
    if (own.empty() || uses(it.begin + it.end, array)) continue;
    if (has_fixed_cells(own)) {
      rewriter.fixed.emplace(name, array);
      it.body = with_temporaries(it.body, array, names);
    } else if (is_scattered(own) || overlapping.contains(name)) {
      rewriter.scattered.emplace(name, array);
    }
  }

  const Block original = with_plain_updates(it.body, rewriter.fixed);
  while (!rewriter.fixed.empty() || !rewriter.scattered.empty()) {
    it.body = rewriter.rewrite(original);
    size_t dropped = 0;
    for (const auto& [name, array] : spoiled_arrays(it.body)) {
      dropped += rewriter.fixed.erase(name) + rewriter.scattered.erase(name);
    }
    if (dropped > 0) continue;
    std::erase_if(rewriter.scattered,
                  [](auto& entry) { return !entry.second.type.element().is_float(); });
    return Reductions{make(it, loop.location()), rewriter.scattered};
  }
  return {};
}

std::optional<Stmt> find_reductions_into(const Stmt& loop, const VarSet& cells, bool strict_fp,
                                         Names& names) {
  ForLoop it = *loop.as<ForLoop>();
  if (exits_early(it.body) || uses_any(it.begin + it.end, cells)) return {};
  for (const auto& [name, cell] : cells) it.body = with_temporaries(it.body, cell, names);
  Rewriter rewriter(it, strict_fp);
  rewriter.fixed = cells;
  it.body = rewriter.rewrite(with_plain_updates(it.body, cells));
  if (intersect(spoiled_arrays(it.body), cells)) return {};
  return make(it, loop.location());
}

}  // namespace heddle
