#include "generator/normalize/restore/tiled_loops.h"

#include <algorithm>

#include "generator/normalize/invariance.h"
#include "generator/normalize/restore/likeness.h"
#include "generator/normalize/restore/local_tiles.h"
#include "generator/normalize/restore/sums.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool assume_positive_size(const Tiling& tiling, const IndexFacts& facts, Restoration& restoration) {
  return restoration.assume(
      binary(BinaryOp::Greater, tiling.size.to_expr(), constant(index_type, 0)), facts);
}

bool is_strip(const Tiling& tiling) {
  return tiling.tiles.body.size() == 1 && tiling.is_point_loop(tiling.tiles.body.front());
}

// Whether the code around the point loops may be repeated, and each point has cells of its own.
bool seems_parallel(const Tiling& tiling) {
  bool result = !contains_stmt<Evaluate>(tiling.tiles.body);
  const Block around = rewrite_stmts(tiling.tiles.body, [&](const Stmt& stmt) -> Block {
    if (!tiling.is_point_loop(stmt)) return {stmt};
    result &= !intersect(assigned_vars({stmt}), free_vars({stmt}));
    result &= !contains_stmt<Store>({stmt}, [&](const Store& it) {
      return it.array.type.is_pointer() && !uses(it.subscripts.front(), *declared_by(stmt));
    });
    return {};
  });
  return result && !intersect(written_vars(around), free_vars(around));
}

// Whether a perfect nest does nothing but add to fixed cells, so that any order will do.
bool is_one_sum(const Tiling& tiling, const Restoration& restoration) {
  const Block* block = &tiling.tiles.body;
  while (block->size() == 1 && block->front().as<ForLoop>() &&
         !tiling.is_point_loop(block->front()))
    block = &block->front().as<ForLoop>()->body;
  if (block->size() != 1 || !tiling.is_point_loop(block->front())) return false;
  const Block& whole = tiling.tiles.body;

  return !contains_stmt<Evaluate>(whole) &&
         std::ranges::all_of(declared_vars(whole), [&](const auto& entry) {
           return only_sums(whole, entry.second, restoration);
         });
}

class Sinker {
 public:
  Sinker(const Tiling& tiling, Restoration& restoration)
      : tiling_(tiling), restoration_(restoration) {
    changed_.emplace(tile_.name, tile_);
    for (const auto& [var, value] : stmts_in<Declare>(tiling.tiles.body)) {
      if (value && !is_invariant(value)) changed_.emplace(var.name, var);
    }
  }

  std::optional<Block> into(const Block& block) {
    const auto inner = std::ranges::find_if(block, [&](const Stmt& it) {
      return declared_vars({it}).contains(tiling_.points.front().name);
    });
    if (!inner->as<ForLoop>()) return {};
    ForLoop loop = *inner->as<ForLoop>();
    const Block before(block.begin(), inner);
    const Block after(inner + 1, block.end());
    if (exits_early(before)) return {};
    const bool has_bounds_to_work_out =
        !tiling_.is_point_loop(*inner) && !is_speculable(loop.begin + loop.end);
    if ((block.size() > 1 || has_bounds_to_work_out) && !assume_some_tile()) return {};
    if (tiling_.is_point_loop(*inner)) {
      if (used_vars(loop.body).contains(tile_.name) || !only_carries(before, loop.body, after))
        return {};
      loop = tiling_.over_points(loop.body);
    } else {
      if (!varying_part(before).empty() || !after.empty()) return {};
      if (!is_invariant(loop.begin + loop.end)) return {};
      const auto body = into(loop.body);
      if (!body) return {};
      loop.body = *body;
      restoration_.parallel.emplace(loop.counter.name, loop.counter);
    }
    const Block first = substitute(before, {{tile_.name, tiling_.tiles.begin}});
    return concat({rewrite_exprs(first, collect_terms), {make(loop, inner->location())}, after});
  }

 private:
  // What stands around the point loop is about to run whether or not there is a tile.
  bool assume_some_tile() {
    restoration_.needs_apart = true;
    const ForLoop& tiles = tiling_.tiles;
    return restoration_.assume(binary(BinaryOp::Greater, tiles.end, tiles.begin), tiling_.facts);
  }

  bool is_invariant(const Expr& value) const { return !uses_any(value, changed_); }

  // What the statements do in tiles after the first, other than to name what never changes.
  Block varying_part(const Block& block) const {
    const IndexFacts later = tiling_.facts.given(less(tiling_.tiles.begin, tile_));
    const Block decided = rewrite_exprs(block, [&](const Expr& expr) {
      if (!expr.type().is_bool() || !uses(expr, tile_)) return simplify(expr);
      if (later.prove(expr)) return constant(bool_type, 1);
      return later.rule_out(expr) ? constant(bool_type, 0) : simplify(expr);
    });
    return rewrite_stmts(decided, [&](const Stmt& stmt) -> Block {
      if (const auto* it = stmt.as<IfThenElse>(); it && constant_value(it->condition))
        return constant_value(it->condition) == 1 ? it->then_body : it->else_body;
      const auto* it = stmt.as<Declare>();
      const bool is_constant = it && it->value && is_invariant(it->var);
      return is_constant ? Block{} : Block{stmt};
    });
  }

  // Whether all that happens between two tiles' points is that a sum passes through its home.
  bool only_carries(const Block& before, const Block& points, const Block& after) {
    const Block start = varying_part(before);
    if (start.empty() && after.empty()) return true;
    if (start.size() != 1 || after.size() != 1) return false;
    const auto* sum = start.front().as<Declare>();
    const Expr home = target_of_update(after.front());
    if (!sum || !sum->value || !home) return false;
    if (!std::ranges::all_of(operands_of(home), [&](auto& it) { return is_invariant(it); }))
      return false;
    if (free_vars(points).contains(SumUpdate{home}.holder().name)) return false;
    if (operands_of(after.front()).back() == Expr(sum->var)) return are_alike(sum->value, home);

    const auto update = as_sum_update(after.front());
    restoration_.regrouped.merge(holders_in(after));
    restoration_.regrouped.emplace(sum->var.name, sum->var);
    return update && update->addends.size() == 1 && sum->value == constant(sum->var.type, 0) &&
           is_multiple_of(update->addends.front().value, sum->var) &&
           only_adds_to(points, sum->var) && !(restoration_.strict_fp && home.type().is_float());
  }

  bool is_multiple_of(const Expr& value, const Var& sum) const {
    const auto* it = as_binary(value, BinaryOp::Mul);
    if (!it) return value == Expr(sum);
    return (it->left == Expr(sum) && is_invariant(it->right)) ||
           (it->right == Expr(sum) && is_invariant(it->left));
  }

  const Tiling& tiling_;
  Restoration& restoration_;
  const Var tile_ = tiling_.tiles.counter;
  // All that may differ from one tile to the next.
  VarSet changed_ = written_vars(tiling_.tiles.body);
};

}  // namespace

std::optional<ForLoop> with_points_lifted(const Tiling& tiling, const IndexFacts& facts,
                                          Restoration& restoration) {
  const bool is_sum = !is_strip(tiling) && is_one_sum(tiling, restoration);
  const bool needs_no_proof = is_strip(tiling) || is_sum;
  restoration.needs_apart |= is_sum;
  if (is_sum) restoration.regrouped.merge(holders_in(tiling.tiles.body));
  if (!needs_no_proof && !(restoration.is_guarded && seems_parallel(tiling))) return {};
  const Var& point = tiling.points.front();
  const Block fused = rewrite_stmts(tiling.tiles.body, [&](const Stmt& stmt) -> Block {
    if (!tiling.is_point_loop(stmt)) return {stmt};
    return substitute(stmt.as<ForLoop>()->body, {{stmt.as<ForLoop>()->counter.name, point}});
  });
  const auto body = needs_no_proof ? fused : with_own_cells(fused, tiling, restoration.names);
  if (!body) return {};
  const Block live = simplify(*body);
  if (used_vars(live).contains(tiling.tiles.counter.name)) return {};
  if (!assume_positive_size(tiling, facts, restoration)) return {};
  if (!needs_no_proof) restoration.parallel.emplace(point.name, point);
  return tiling.over_points(live);
}

std::optional<Block> with_tiles_sunk(const Tiling& tiling, const IndexFacts& facts,
                                     Restoration& restoration) {
  if (tiling.points.size() != 1 || !restoration.is_guarded) return {};
  if (!assume_positive_size(tiling, facts, restoration)) return {};
  const auto sunk = Sinker(tiling, restoration).into(tiling.tiles.body);
  return sunk ? std::optional(simplify(*sunk)) : std::nullopt;
}

}  // namespace heddle
