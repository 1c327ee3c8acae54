#include "generator/analysis/sweeps.h"

#include <algorithm>
#include <cstdlib>

#include "generator/analysis/accesses.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/dependences.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/scans.h"
#include "generator/target/thresholds/placement.h"
#include "generator/target/thresholds/teams.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Variables that may differ from thread to thread in a way that no slope shows.
VarSet unforeseen_vars(const ForLoop& loop) {
  VarSet vars = assigned_vars(loop.body);
  const auto differs = [&](const Expr& it) { return uses_any(it, vars) || uses(it, loop.counter); };
  visit_stmts(loop.body, [&](const Stmt& stmt) {
    if (const auto* inner = stmt.as<ForLoop>()) {
      const bool is_loaded = contains_expr<Load>(inner->begin) && differs(inner->begin);
      if (is_loaded || uses_any(inner->begin, vars))
        vars.emplace(inner->counter.name, inner->counter);
    } else if (const auto* it = stmt.as<Declare>(); !it || !it->value || differs(it->value)) {
      if (bodies_of(stmt).empty()) vars.merge(declared_vars({stmt}));
    }
  });
  return vars;
}

// Iterations that share a packed cell, as in bits[i / 8], lie at least as close as without it.
Expr without_packing(const Expr& subscript) {
  return rewrite_exprs(subscript, [](const Expr& node) {
    const auto* it = as_binary(node, BinaryOp::Div, BinaryOp::ShiftRight);
    return it && it->left.as<Var>() && it->right.as<IntConst>() ? it->left : node;
  });
}

void find_deepest(const Block& block, std::vector<ForLoop>& path, std::vector<ForLoop>& deepest) {
  for (const Stmt& stmt : block) {
    if (stmt.as<ForLoop>()) path.push_back(*stmt.as<ForLoop>());
    if (as_sweep(stmt) && path.size() > deepest.size()) deepest = path;
    for (const Block* body : bodies_of(stmt)) find_deepest(*body, path, deepest);
    if (stmt.as<ForLoop>()) path.pop_back();
  }
}

Expr most_trips_of(const std::vector<ForLoop>& loops, size_t at, const Nest& nest) {
  const auto trips = most_trips(loops, at, nest.to_block());
  return trips ? simplify(without_traps(trips->to_expr())) : Expr();
}

int cells_for(const ForLoop& sweep) {
  if (contains_stmt<ForLoop, While>(sweep.body)) return 1;
  int widest = 0;
  for (const Access& access : accesses_in(sweep.body)) {
    if (uses(access.subscript, sweep.counter))
      widest = std::max(widest, access.array.type.element_bytes());
  }
  const int bytes = is_scan(sweep) ? thresholds::scan_bytes : thresholds::sweep_bytes;
  return bytes / (widest > 0 ? widest : int_type.element_bytes());
}

}  // namespace

const ForLoop* as_sweep(const Stmt& stmt) {
  const auto* loop = stmt.as<ForLoop>();
  return loop && loop->binding == Binding::Team ? loop : nullptr;
}

bool holds_sweep(const Block& block) { return count_stmts(block, as_sweep) > 0; }

bool is_seldom(const Stmt& stmt) {
  const auto is_it = [](const ForLoop& it) { return it.binding == Binding::Seldom; };
  return contains_stmt<ForLoop>({stmt}, is_it) && !holds_sweep({stmt});
}

const ForLoop* as_seldom_sweep(const Stmt& stmt) {
  const auto* loop = stmt.as<ForLoop>();
  return loop && loop->binding == Binding::Seldom && contains_stmt<Reduce>(loop->body) ? loop
                                                                                       : nullptr;
}

const ForLoop* sweep_directly_in(const ForLoop& loop) {
  return loop.body.size() == 1 ? as_sweep(loop.body.front()) : nullptr;
}

bool is_too_short_to_share(const Stmt& stmt) {
  const auto trips = stmt.as<ForLoop>() ? evaluate(trip_count(*stmt.as<ForLoop>())) : std::nullopt;
  return trips && *trips <= thresholds::most_unshared_trips;
}

VarSet carried_vars(const ForLoop& loop) {
  VarSet carried;
  for (const Assign& it : stmts_in<Assign>(loop.body)) carried.emplace(it.var.name, it.var);
  return from_outside(carried, loop.body);
}

bool is_surely_parallel(const Stmt& loop, const std::vector<ForLoop>& around) {
  const auto is_sure_in = [&](const Block& region) {
    const LoopVerdict verdict = judge_loop(region, loop);
    return verdict.is_parallel() && verdict.assumptions.empty();
  };
  // Their bounds may show that a stride is not zero, but their counters add strides to be told
  // apart.
  return is_sure_in({loop}) || (!around.empty() && is_sure_in(Nest{around, {loop}}.to_block()));
}

bool writes_memory(const Block& block) {
  return contains_stmt<Evaluate>(block) || !pointers_among(stored_arrays(block)).empty();
}

int64_t scattered_bytes(const ForLoop& loop, int depth) {
  const VarSet unforeseen = unforeseen_vars(loop);
  int64_t total = 0;
  for (const Access& access : accesses_in({make(loop)})) {
    const auto stride = Polynomial(without_packing(access.subscript)).stride(loop.counter);
    if (stride && std::abs(*stride) <= thresholds::widest_close_stride &&
        !uses_any(access.subscript, unforeseen)) {
      continue;
    }
    int64_t bytes = access.array.type.element_bytes();
    const size_t loops =
        std::min(depth + access.domain.counters().size(), thresholds::deepest_weighed);
    for (size_t level = 0; level < loops; ++level) bytes *= thresholds::inner_access_weight;
    total += bytes;
  }
  return total;
}

MainSweep main_sweep(const Nest& nest) {
  MainSweep sweep;
  std::vector<ForLoop> path = nest.loops;
  find_deepest(nest.body, path, sweep.loops);
  sweep.length = most_trips_of(sweep.loops, sweep.loops.size() - 1, nest);
  sweep.work = constant(index_type, 1);
  for (size_t at = nest.loops.size(); at < sweep.loops.size(); ++at) {
    if (const Expr trips = most_trips_of(sweep.loops, at, nest))
      sweep.work = simplify(sweep.work * trips);
  }
  sweep.cells = cells_for(sweep.loops.back());
  return sweep;
}

Expr most_trips_in(const Nest& nest, const ForLoop& loop) {
  std::vector<ForLoop> loops = nest.loops;
  loops.push_back(loop);
  return most_trips_of(loops, nest.loops.size(), nest);
}

bool can_split(const Nest& nest) {
  return nest.is_rectangular() && !exits_early(nest.body) &&
         std::ranges::all_of(nest.body, [&](const Stmt& stmt) {
           if (as_sweep(stmt)) return static_cast<bool>(most_trips_in(nest, *as_sweep(stmt)));
           const auto* declare = stmt.as<Declare>();
           return !holds_sweep({stmt}) && !stmt.as<Allocate>() &&
                  (!declare || declare->var.type.is_value());
         });
}

Expr iteration_count(const Nest& nest) {
  Expr count = constant(index_type, 1);
  for (const ForLoop& loop : nest.loops) count = count * trip_count(loop);
  return simplify(count);
}

Expr iteration_number(const Nest& nest) {
  Expr number = constant(index_type, 0);
  for (const ForLoop& loop : nest.loops)
    number = number * trip_count(loop) + (loop.counter - loop.begin);
  return simplify(number);
}

}  // namespace heddle
