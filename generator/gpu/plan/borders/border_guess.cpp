#include "generator/gpu/plan/borders/border_guess.h"

#include <algorithm>

#include "generator/target/thresholds/borders.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The n of n + k - 1, or of 2 * pad + n.
VarSet size_of(const ForLoop& loop) {
  const Polynomial trips(trip_count(loop));
  const Polynomial::Term* size = nullptr;
  for (const Polynomial::Term& term : trips.terms()) {
    if (term.factors.empty() || term.coefficient < 0) continue;
    if (!size || term.coefficient < size->coefficient) size = &term;
  }
  return size ? used_vars(Polynomial(*size).to_expr()) : VarSet();
}

int64_t constant_term(const Polynomial& value) {
  const auto term =
      std::ranges::find_if(value.terms(), [](auto& it) { return it.factors.empty(); });
  return term == value.terms().end() ? 0 : term->coefficient;
}

}  // namespace

std::optional<Ramp> as_ramp(const Polynomial& value, const Nest& nest) {
  const auto moves = [&](const ForLoop& loop) { return value.uses(loop.counter); };
  if (std::ranges::count_if(nest.loops, moves) != 1) return {};
  const auto loop = std::ranges::find_if(nest.loops, moves);
  const Polynomial slope = value.slope(loop->counter).value_or(0);
  if (slope.terms().size() != 1) return {};
  return Ramp{static_cast<size_t>(loop - nest.loops.begin()), slope.terms().front(),
              value - slope * Polynomial(loop->counter)};
}

// Margins are what the body subtracts, and what its own loops count to.
BorderGuess::BorderGuess(const Nest& nest) : nest_(nest), domain_(nest.to_block()) {
  visit_exprs(nest.body, [&](const Expr& expr) {
    const auto* it = expr.as<Binary>();
    if (it && it->op == BinaryOp::Sub && expr.type().is_integer())
      margins_.merge(used_vars(it->right));
  });
  visit_stmts(nest.body, [&](const Stmt& stmt) {
    const auto* loop = stmt.as<ForLoop>();
    if (loop && domain_.is_parameter(trip_count(*loop)))
      margins_.merge(used_vars(trip_count(*loop)));
  });
  for (const ForLoop& loop : nest.loops) {
    for (const auto& [name, size] : size_of(loop)) margins_.erase(name);
  }
}

Polynomial BorderGuess::sizes_in(const Polynomial& value) const {
  Polynomial sizes;
  for (const Polynomial::Term& term : value.terms()) {
    const Expr product = Polynomial(term).to_expr();
    if (term.coefficient > 0 && !evaluate(product) && domain_.is_parameter(product) &&
        !uses_any(product, margins_))
      sizes = sizes + Polynomial(term);
  }
  return sizes;
}

int BorderGuess::usual_sign(const Polynomial& value, bool needs_own_size) const {
  const auto ramp = as_ramp(value, nest_);
  if (!ramp) return 0;
  const ForLoop& loop = nest_.loops[ramp->axis];
  const int late = ramp->slope.coefficient > 0 ? 1 : -1;  // The sign after the border.
  const Polynomial slope(ramp->slope);
  // From the loop's start to the border, and to the loop's end.
  const Polynomial way = (ramp->rest + slope * Polynomial(loop.begin)) * -late;
  const Polynomial length = slope * Polynomial(trip_count(loop)) * late;
  if (sizes_in(way) != 0) {
    const bool is_own = !length.as_constant() && !uses_any((length - way).to_expr(), size_of(loop));
    return is_own || !needs_own_size ? -late : 0;
  }
  const auto cells = length.as_constant();
  if (!cells) return late;
  if (*cells < thresholds::least_bordered_trips) return 0;
  const int64_t margin = *cells / thresholds::trips_a_border_trip;
  if (constant_term(way) <= margin) return late;
  return constant_term(way) >= *cells - margin ? -late : 0;
}

}  // namespace heddle
