#include "generator/parallelize/nests/triangles.h"

#include <cstdlib>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/bounds.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

int count_effects(const Block& block) {
  return count_stmts(
      block, [](const Stmt& it) { return it.as<Store>() || it.as<Reduce>() || it.as<Evaluate>(); });
}

// The one loop of the block whose counter the bounds of `loop` use, if all its work is in `loop`.
std::optional<ForLoop> mover_of(const ForLoop& loop, const Block& block) {
  std::vector<ForLoop> movers = stmts_in<ForLoop>(block);
  std::erase_if(movers,
                [&](const ForLoop& it) { return !uses(loop.begin + loop.end, it.counter); });
  if (movers.size() != 1) return {};
  const Block& body = movers.front().body;
  const bool works = count_effects(body) > count_effects(loop.body) || exits_early(body) ||
                     intersect(changed_locals(body), free_vars(body));
  return works ? std::nullopt : std::optional(movers.front());
}

}  // namespace

Expr at_end_of(const Expr& expr, const std::vector<ForLoop>& loops, bool is_last) {
  Substitution values;
  for (const ForLoop& loop : loops) values[loop.counter.name] = is_last ? loop.end - 1 : loop.begin;
  return simplify(collect_terms(substitute(expr, values)));
}

std::optional<Triangle> as_triangle(const ForLoop& loop, const std::vector<ForLoop>& loops,
                                    const Domain& launcher) {
  const bool end_moves = launcher.is_parameter(loop.begin);
  const Expr& bound = end_moves ? loop.end : loop.begin;
  if (!end_moves && !launcher.is_parameter(loop.end)) return {};
  for (size_t at = 0; at < loops.size(); ++at) {
    const ForLoop& mover = loops[at];
    const int64_t step = Polynomial(bound).stride(mover.counter).value_or(0);
    const Expr extreme = at_end_of(bound, {mover}, (step > 0) == end_moves);
    if (step == 0 || !launcher.is_parameter(extreme + mover.begin + mover.end)) continue;
    Triangle triangle{
        at, loop, binary(end_moves ? BinaryOp::Less : BinaryOp::GreaterEqual, loop.counter, bound)};
    (end_moves ? triangle.whole.end : triangle.whole.begin) = extreme;
    return triangle;
  }
  return {};
}

std::optional<TurnedTriangle> turn_triangle(const ForLoop& loop, const Block& block,
                                            const Domain& launcher) {
  const auto mover = mover_of(loop, block);
  const auto triangle = mover ? as_triangle(loop, {*mover}, launcher) : std::nullopt;
  if (!triangle || loop.counter.type != index_type || mover->counter.type != index_type) return {};
  const Polynomial counter(loop.counter);
  const Polynomial room = launcher.is_parameter(loop.begin) ? Polynomial(loop.end) - 1 - counter
                                                            : counter - Polynomial(loop.begin);
  const int64_t slope = *room.stride(mover->counter);
  if (std::abs(slope) != 1) return {};

  // The mover's counter where no room is left. The old bound stays unless this is surely tighter.
  const Polynomial edge = Polynomial(mover->counter) - room * slope;
  const Domain inside = launcher.inside(triangle->whole);
  TurnedTriangle turned{triangle->whole, *mover};
  Expr& bound = slope > 0 ? turned.inner.begin : turned.inner.end;
  const Polynomial tighter = slope > 0 ? edge : edge + 1;
  const Expr value = simplify(tighter.to_expr());
  bound = proves_nonnegative((tighter - Polynomial(bound)) * slope, inside)
              ? value
              : binary(slope > 0 ? BinaryOp::Max : BinaryOp::Min, bound, value);
  return turned;
}

void trim_empty_ends(ForLoop& outer, const ForLoop& inner) {
  const auto is_empty = [&](bool is_last) {
    return evaluate(at_end_of(trip_count(inner), {outer}, is_last)).value_or(1) <= 0;
  };
  if (is_empty(false)) outer.begin = simplify(outer.begin + 1);
  if (is_empty(true)) outer.end = simplify(outer.end - 1);
}

}  // namespace heddle
