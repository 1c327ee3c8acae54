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
  const auto moves_unevenly = [&](const Axis& it) {
    return it.course.stride && it.course.terms.uses(outer->counter);
  };
  if (!slope || uses_any(cell->subscripts.front(), changed) ||
      std::ranges::any_of(source.axes_, moves_unevenly))
    return {};
  source.tile_counter_ = {{outer->counter.name, outer->counter}};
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
  if (fast.course.stride != Polynomial(packed) || !slow.course.stride) return {};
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
    if (it.course.stride) subscript = subscript + it.course.at(it.clamped(first[at]));
  }
  return subscript;
}

TileSource::Offset TileSource::offset(const Layout& layout, const Threads& threads, bool has_runs,
                                      int warp_lanes, Names& names) const {
  const std::vector<Expr> first = first_point(layout, threads);
  Offset offset{index_constant(0)};
  for (size_t at = 0; at < axes_.size(); ++at) {
    const Axis& it = axes_[at];
    const bool is_slow = at == 0;
    const Expr pass = it.loop.counter;
    const Expr& gap = layout.lanes[is_slow ? 1 : 0].extent;
    const auto share = [&](const Expr& moved) {
      return it.course.at(it.clamped(first[at] + moved));
    };
    Expr cells = share(pass);
    if (it.course.stride) {
      const bool is_clamped = it.last && (is_slow || !has_runs);
      cells =
          it.course.at(is_clamped ? it.clamped(first[at] + pass) - it.clamped(first[at]) : pass);
    } else if (!uses_any(cells, tile_counter_)) {
      const Var table = names.derived(array_, "offsets", array_of(Scalar::I64, 1));
      append(offset.setup, {make(Allocate{table, {it.loop.end / gap}}),
                            unrolled(it.loop.counter, it.loop.end / gap,
                                     {make(Store{table, {pass}, share(pass * gap)})})});
      cells = load(table, {pass / gap});
    } else if (is_slow && *evaluate(layout.lanes.front().extent) % warp_lanes == 0 &&
               *evaluate(it.loop.end / gap) <= warp_lanes) {
      const Var found = names.derived(array_, "offset", index_type);
      append(offset.each_tile,
             {comment("The lanes of a warp copy the same lines, and each finds where one lies."),
              declare(found, share(threads.number % (it.loop.end / gap) * gap))});
      cells = call(index_type, Intrinsic::Shuffle, {found, pass / gap, int_constant(warp_lanes)});
    }
    // At the head of the sum a difference of clamps stays an int, which compilers can cancel.
    offset.cells = it.last ? cells + offset.cells : offset.cells + cells;
  }
  return offset;
}

}  // namespace heddle
