// Walks backwards and keeps a statement only once something kept depends on it. Starting from
// nothing is what lets `if (x > best) best = x` go, where each half is needed only by the other.
#include "generator/footprint/slice.h"

#include <algorithm>
#include <utility>

#include "generator/footprint/reports.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle::footprint {
namespace {

using namespace ir;

// What the kept statements after some point ask of those before it.
struct Future {
  VarSet live;
  bool has_work = false;
  bool iteration_has_work = false;  // Before the end of the innermost loop's body.

  void need(VarSet vars) { live.merge(vars); }

  Block keep(const Stmt& stmt) {
    for (const Expr& operand : operands_of(stmt)) need(used_vars(operand));
    has_work = iteration_has_work = true;
    return {stmt};
  }
};

struct InnermostLoop {
  VarSet live_at_break, live_at_continue;
  bool repeats = false;  // Whether later iterations matter.
};

Block slice_block(const Block& block, Future& future, const InnermostLoop& loop);

// Bare declarations are always kept, and left for the simplifier to remove.
bool does_work(const Block& block) {
  return std::ranges::any_of(block, [](const Stmt& stmt) {
    const auto* declare = stmt.as<Declare>();
    return declare ? static_cast<bool>(declare->value) : !stmt.as<Allocate>();
  });
}

struct Iteration {
  Block body, next;
  VarSet live;  // At its start.
};

Iteration slice_iteration(const Stmt& loop, const Future& after, const VarSet& live_at_end,
                          bool repeats) {
  Iteration result;
  Future future{live_at_end, after.has_work || repeats};
  if (const auto* it = loop.as<While>()) result.next = slice_block(it->next, future, {});
  future.iteration_has_work = false;
  const InnermostLoop exits{after.live, future.live, repeats};
  result.body = slice_block(*bodies_of(loop).front(), future, exits);
  result.live = std::move(future.live);
  return result;
}

Expr entry_condition(const Stmt& loop) {
  const auto* counted = loop.as<ForLoop>();
  return counted ? less(counted->begin, counted->end) : loop.as<While>()->condition;
}

// Slices the body again and again, until it serves its own later iterations too.
Stmt slice_repeating(const Stmt& loop, Iteration iteration, Future& future) {
  const auto* counted = loop.as<ForLoop>();
  Future at_end = future;
  at_end.need(used_vars(entry_condition(loop)));
  for (bool first = true;; first = false) {
    const size_t before = at_end.live.size();
    at_end.need(iteration.live);
    if (counted) at_end.live.erase(counted->counter.name);
    if (!first && at_end.live.size() == before) break;
    iteration = slice_iteration(loop, future, at_end.live, true);
  }
  future.live = std::move(at_end.live);
  if (!counted) {
    return make(While{entry_condition(loop), iteration.body, iteration.next}, loop.location());
  }
  const bool carries = intersect(iteration.live, changed_vars(iteration.body));
  return make(ForLoop{counted->counter, counted->begin, counted->end, iteration.body,
                      carries ? Binding::Serial : Binding::Parallel},
              loop.location());
}

Block slice_loop(const Stmt& loop, Future& future) {
  const Iteration first = slice_iteration(loop, future, future.live, false);
  if (!does_work(first.body) && first.next.empty()) return {};
  if (!first.next.empty() || exits_early(first.body) ||
      intersect(first.live, changed_vars({loop}))) {
    return future.keep(slice_repeating(loop, first, future));
  }
  future.need(first.live);
  return future.keep(make(IfThenElse{entry_condition(loop), first.body}, loop.location()));
}

Block slice_branch(const Stmt& stmt, Future& future, const InnermostLoop& loop) {
  const auto& branch = *stmt.as<IfThenElse>();
  Future otherwise = future;
  IfThenElse result{branch.condition, slice_block(branch.then_body, future, loop),
                    slice_block(branch.else_body, otherwise, loop)};
  future.need(otherwise.live);
  if (!does_work(result.then_body) && !does_work(result.else_body)) return {};
  return future.keep(make(std::move(result), stmt.location()));
}

// An exit matters only if it skips something that is kept.
Block slice_exit(const Stmt& stmt, Future& future, const InnermostLoop& loop) {
  switch (stmt.as<Exit>()->kind) {
    case ExitKind::Break:
      if (!future.iteration_has_work && !loop.repeats) return {};
      future.live = loop.live_at_break;
      break;
    case ExitKind::Continue:
      if (!future.iteration_has_work) return {};
      future.live = loop.live_at_continue;
      break;
    case ExitKind::Return:
      if (!future.has_work) return {};
      future.live.clear();
      break;
  }
  return future.keep(stmt);
}

Block slice_stmt(const Stmt& stmt, Future& future, const InnermostLoop& loop) {
  if (stmt.as<Evaluate>()) return future.keep(stmt);
  if (stmt.as<ForLoop>() || stmt.as<While>()) return slice_loop(stmt, future);
  if (stmt.as<IfThenElse>()) return slice_branch(stmt, future, loop);
  if (stmt.as<Exit>()) return slice_exit(stmt, future, loop);
  if (const auto* it = stmt.as<Declare>()) {
    if (future.live.erase(it->var.name) > 0 && it->value) return future.keep(stmt);
    return {make(Declare{it->var}, stmt.location())};
  }
  if (const auto* it = stmt.as<Allocate>()) {
    future.live.erase(it->array.name);
    return {stmt};
  }
  const auto* assign = stmt.as<Assign>();
  const auto* store = stmt.as<Store>();
  const bool needed = assign ? future.live.erase(assign->var.name) > 0
                             : store && future.live.contains(store->array.name);
  return needed ? future.keep(stmt) : Block{};
}

Block slice_block(const Block& block, Future& future, const InnermostLoop& loop) {
  Block result;
  for (size_t at = block.size(); at-- > 0;) append(result, slice_stmt(block[at], future, loop));
  return {result.rbegin(), result.rend()};
}

}  // namespace

Block slice(const Block& body) {
  Future future;
  return simplify(slice_block(body, future, {}));
}

}  // namespace heddle::footprint
