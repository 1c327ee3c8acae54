#include "generator/parallelize/reductions/mark_sweeps.h"

#include <optional>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/cells.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/nests/merge_loops.h"
#include "generator/parallelize/reductions/find_reductions.h"
#include "generator/parallelize/reductions/partial.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Updates are recognised on cells, so each variable is one for the while.
std::optional<Stmt> with_reduced_vars(const Stmt& loop, bool strict_fp, Names& names) {
  const VarSet carried = carried_vars(*loop.as<ForLoop>());
  if (carried.empty()) return loop;
  Block code = {loop};
  VarSet cells;
  for (const auto& [name, var] : carried) {
    if (!var.type.is_value()) return {};
    code = through_cell(code, var, cells[name] = {name, pointer_to(var.type.scalar)});
  }
  const auto reduced = find_reductions_into(code.front(), cells, strict_fp, names);
  if (!reduced) return {};
  const auto into_vars = [&](Reduce& reduce) {
    if (!uses_any(reduce.cells.front(), cells)) return;
    for (Expr& cell : reduce.cells) cell = carried.at(holder_of(cell).name);
    reduce.order = {};
  };
  return edit_stmts<Reduce>({*reduced}, into_vars).front();
}

// A variable that each iteration sets back to the constant that it began with carries nothing.
Stmt with_resets_first(const Stmt& stmt, const Block& earlier, Names& names) {
  ForLoop loop = *stmt.as<ForLoop>();
  if (exits_early(loop.body)) return stmt;
  for (const auto& [name, var] : carried_vars(loop)) {
    const Expr start = constant_in(var, earlier);
    if (!start || constant_in(var, loop.body) != start) continue;
    const Var own = names.fresh(name, var.type);
    loop.body = rename(loop.body, var, own);
    loop.body.insert(loop.body.begin(), make(Declare{own, start}));
  }
  return make(loop, stmt.location());
}

ForLoop merged(ForLoop sweep) {
  while (const ForLoop* inner = sweep_directly_in(sweep)) {
    Nest nest{{sweep, *inner}, inner->body};
    if (!runs_on_from_row_to_row(nest)) break;
    // No launcher has found these loops non-empty, and two negative counts would multiply.
    const Expr rows = maximum(trip_count(sweep), constant(index_type, 0));
    merge_pair(nest, 0, 1, rows);
    nest.loops.back().end = without_traps(nest.loops.back().end);
    sweep = *nest.to_block().front().as<ForLoop>();
  }
  return sweep;
}

SweepChoice choose_in_sweep(const Stmt& stmt, int depth) {
  ForLoop sweep = merged(*as_sweep(stmt));
  SweepChoice inner = choose_sweeps(sweep.body, depth + 1);
  const int64_t own_bytes = scattered_bytes(sweep, depth);
  // Sweeps directly inside one another can all be cut into parts, so there a tie goes inwards.
  const bool is_better = inner.scattered_bytes < own_bytes + (sweep_directly_in(sweep) ? 1 : 0);
  // The outermost may be short, and nothing around it has work for the rest of the grid.
  const bool needs_both = depth == 0 && sweep_directly_in(sweep);
  const bool goes_in =
      holds_sweep(inner.body) && !inner.has_serial_work && (is_better || needs_both);
  sweep.body = goes_in ? inner.body : with_binding(sweep.body, Binding::Team, Binding::Serial);
  return {{make(sweep, stmt.location())}, goes_in ? inner.scattered_bytes : own_bytes};
}

}  // namespace

Stmt sweep_or_loop(const Stmt& loop, bool strict_fp, Names& names,
                   const std::vector<ForLoop>& around) {
  const auto reduced = with_reduced_vars(loop, strict_fp, names);
  return reduced && is_surely_parallel(*reduced, around) ? with_binding(*reduced, Binding::Team)
                                                         : loop;
}

Block mark_sweeps(const Block& body, bool strict_fp, Names& names,
                  const std::vector<ForLoop>& around) {
  Block result;
  for (const Stmt& stmt : body) {
    const bool is_candidate = stmt.as<ForLoop>() && !as_sweep(stmt) && !is_too_short_to_share(stmt);
    result.push_back(map_bodies(
        is_candidate
            ? sweep_or_loop(with_resets_first(stmt, result, names), strict_fp, names, around)
            : stmt,
        [&](const Block& inner) { return mark_sweeps(inner, strict_fp, names, around); }));
  }
  return result;
}

SweepChoice choose_sweeps(const Block& body, int depth) {
  SweepChoice all;
  const auto add = [&](const SweepChoice& part) {
    all.scattered_bytes += part.scattered_bytes;
    all.has_serial_work |= part.has_serial_work;
    return part.body;
  };
  for (const Stmt& stmt : body) {
    if (as_sweep(stmt)) {
      append(all.body, add(choose_in_sweep(stmt, depth)));
      continue;
    }
    const bool is_loop = stmt.as<ForLoop>() || stmt.as<While>();
    all.has_serial_work |= is_loop && !is_too_short_to_share(stmt) && !holds_sweep({stmt});
    all.body.push_back(map_bodies(stmt, [&](const Block& inner) {
      return add(choose_sweeps(inner, depth + (is_loop ? 1 : 0)));
    }));
  }
  return all;
}

}  // namespace heddle
