#include "generator/gpu/tile/tile_source.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/tile/builders.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

std::optional<TileSource> TileSource::of(const Nest& points, const ForLoop* outer) {
  const auto cell = points.body.size() == 1 ? cell_copied_by(points.body.front()) : std::nullopt;
  if (!cell || !cell->array.type.is_pointer() || points.loops.size() != 2) return {};
  // The pointer is made even where there is no tile, and the C makes none.
  Expr subscript = without_traps(cell->subscripts.front());
  if (contains_expr<Load>(subscript)) return {};
  std::map<std::string, Expr> lasts;
  subscript = rewrite_exprs(subscript, [&](const Expr& expr) {
    const auto* it = expr.as<Binary>();
    const bool is_clamp = it && it->op == BinaryOp::Min && it->right.as<Var>() &&
                          std::ranges::any_of(points.loops, [&](const ForLoop& loop) {
                            return it->left == loop.counter;
                          });
    if (is_clamp) lasts[it->left.as<Var>()->name] = it->right;
    return is_clamp ? it->left : expr;
  });
  TileSource source;
  source.array_ = cell->array;
  Polynomial rest(subscript);
  for (const ForLoop& loop : points.loops) {
    source.axes_.push_back({loop, Course(rest, loop.counter), lasts[loop.counter.name]});
    if (!source.axes_.back().course.stride) return {};
    rest = rest - source.axes_.back().course.terms;
  }
  if (source.axes_.front().course.terms.uses(points.loops.back().counter)) return {};
  source.corner_ = rest.to_expr();
  if (!outer) return source;
  VarSet changed = assigned_vars(outer->body);
  for (const Stmt& stmt : outer->body) {
    if (const auto* it = stmt.as<Declare>()) changed.emplace(it->var.name, it->var);
  }
  const auto slope = rest.slope(outer->counter);
  const auto moves_unevenly = [&](const Axis& it) { return it.course.terms.uses(outer->counter); };
  if (!slope || uses_any(cell->subscripts.front(), changed) ||
      std::ranges::any_of(source.axes_, moves_unevenly))
    return {};
  source.corner_ = substitute(source.corner_, {{outer->counter.name, outer->begin}});
  source.slope_ = *slope * (outer->step ? Polynomial(outer->step) : 1);
  return source;
}

Expr TileSource::has_vectors(int width, int packed) const {
  const Axis& slow = axes_.front();
  const Axis& fast = axes_.back();
  const auto follows = [&](const Axis& it) {
    return slope_ == *it.course.stride * Polynomial(it.loop.end);
  };
  if (fast.course.stride != Polynomial(packed)) return {};
  if (slope_ != 0 && !follows(slow) && !follows(fast)) return {};
  Expr is_aligned =
      call(bool_type, Intrinsic::IsAligned,
           {address(array_, {corner_}), slow.course.stride->to_expr()}, {int_constant(width)});
  if (!fast.last) return is_aligned;
  return all_of({binary(BinaryOp::GreaterEqual, fast.last, fast.loop.end - 1), is_aligned});
}

Expr TileSource::start(const std::vector<Expr>& first) const {
  Expr subscript = corner_;
  for (size_t at = 0; at < axes_.size(); ++at) {
    const Axis& it = axes_[at];
    subscript = subscript + it.course.at(it.clamped(first[at]));
  }
  return subscript;
}

Expr TileSource::offset(const std::vector<Expr>& first, bool has_runs) const {
  Expr offset = index_constant(0);
  for (size_t at = 0; at < axes_.size(); ++at) {
    const Axis& it = axes_[at];
    const Expr pass = it.loop.counter;
    const bool is_clamped = it.last && (at == 0 || !has_runs);
    const Expr cells =
        it.course.at(is_clamped ? it.clamped(first[at] + pass) - it.clamped(first[at]) : pass);
    // At the head of the sum a difference of clamps stays an int, which compilers can cancel.
    offset = it.last ? cells + offset : offset + cells;
  }
  return simplify(offset);
}

}  // namespace heddle
