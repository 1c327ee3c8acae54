#include "generator/schedule/triangles.h"

#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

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
    const auto slope = Polynomial(bound).slope(mover.counter);
    const int64_t step = slope ? slope->as_constant().value_or(0) : 0;
    const Expr extreme = at_end_of(bound, {mover}, (step > 0) == end_moves);
    if (step == 0 || !launcher.is_parameter(extreme + mover.begin + mover.end)) continue;
    Triangle triangle{
        at, loop, binary(end_moves ? BinaryOp::Less : BinaryOp::GreaterEqual, loop.counter, bound)};
    (end_moves ? triangle.whole.end : triangle.whole.begin) = extreme;
    return triangle;
  }
  return {};
}

void trim_empty_ends(ForLoop& outer, const ForLoop& inner) {
  const auto is_empty = [&](bool is_last) {
    return evaluate(at_end_of(trip_count(inner), {outer}, is_last)).value_or(1) <= 0;
  };
  if (is_empty(false)) outer.begin = simplify(outer.begin + 1);
  if (is_empty(true)) outer.end = simplify(outer.end - 1);
}

}  // namespace heddle
