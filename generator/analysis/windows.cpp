#include "generator/analysis/windows.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <set>
#include <utility>

#include "generator/analysis/accesses.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/target/thresholds/windows.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// From the least certain.
enum class Tie : uint8_t { None, DilatedStrides, Strides, Tiles, Dilates, Slides };

// What is left of each product once their common factors are gone.
std::pair<size_t, size_t> unshared_factors(const Polynomial::Term& a, const Polynomial::Term& b) {
  std::vector<Expr> left = a.factors;
  size_t right = 0;
  for (const Expr& factor : b.factors) {
    const auto found = std::ranges::find(left, factor);
    if (found == left.end()) {
      ++right;
    } else {
      left.erase(found);
    }
  }
  return {left.size(), right};
}

// `step` is the parallel loop's, and `own` that of the inner loop, which has so many trips.
Tie tie_between(const Polynomial& step, const Polynomial& own, const Expr& trips) {
  if (step == 0 || own == 0) return Tie::None;
  if (step == own * Polynomial(trips)) return Tie::Tiles;
  if (const auto stride = multiple_of(step, own)) {
    const int64_t length = evaluate(trips).value_or(thresholds::widest_window_stride + 1);
    if (evaluate(trips) == *stride) return Tie::Tiles;
    return std::abs(*stride) < length ? Tie::Slides : Tie::None;
  }
  if (const auto dilation = multiple_of(own, step))
    return std::abs(*dilation) <= thresholds::widest_dilation ? Tie::Dilates : Tie::None;
  if (step.terms().size() != 1 || own.terms().size() != 1 ||
      std::abs(step.terms().front().coefficient) != std::abs(own.terms().front().coefficient))
    return Tie::None;
  const auto [strides, dilations] = unshared_factors(step.terms().front(), own.terms().front());
  if (strides != 1 || dilations > 1) return Tie::None;
  return dilations == 0 ? Tie::Strides : Tie::DilatedStrides;
}

// The sums in the subscripts of the loop's loads that its counter is in.
std::vector<Polynomial> positions_in(const ForLoop& loop) {
  std::vector<Polynomial> positions;
  for (const Access& access : accesses_in(loop.body)) {
    if (access.is_write) continue;
    visit_exprs(access.subscript, [&](const Expr& it) {
      const auto* sum = it.as<Binary>();
      if (sum && sum->op <= BinaryOp::Sub && uses(it, loop.counter)) positions.emplace_back(it);
    });
  }
  return positions;
}

// Subscripts count for nothing, since written out they are mostly constant offsets.
int64_t operations_in(const Expr& expr) {
  if (expr.as<Load>()) return 1;
  const auto* it = expr.as<Binary>();
  const bool divides = it && (it->op == BinaryOp::Div || it->op == BinaryOp::Mod);
  int64_t count = divides || expr.as<Call>() ? thresholds::long_operation_size : it ? 1 : 0;
  for (const Expr& operand : operands_of(expr)) count += operations_in(operand);
  return count;
}

}  // namespace

std::optional<int64_t> multiple_of(const Polynomial& value, const Polynomial& unit) {
  if (unit == 0) return {};
  const Polynomial::Term& first = unit.terms().front();
  for (const Polynomial::Term& term : value.terms()) {
    const int64_t times = term.coefficient / first.coefficient;
    if (term.same_factors(first) && value == unit * times) return times;
  }
  return {};
}

std::optional<std::vector<ForLoop>> distinct_loops_in(const Block& block) {
  std::vector<ForLoop> loops;
  for (const ForLoop& loop : stmts_in<ForLoop>(block)) {
    const auto namesake = std::ranges::find(loops, loop.counter, &ForLoop::counter);
    if (namesake == loops.end()) {
      loops.push_back(loop);
    } else if (namesake->begin != loop.begin || namesake->end != loop.end) {
      return {};
    }
  }
  return loops;
}

bool has_only_own_loops(const Nest& nest) {
  return !nest.loops.empty() && contains_stmt<ForLoop>(nest.body) &&
         !contains_stmt<Reduce, Dot, Evaluate>(nest.body);
}

std::vector<WindowLoop> window_loops(const Nest& nest) {
  std::vector<WindowLoop> all;
  std::vector<WindowLoop> certain;
  std::set<size_t> axes;
  const Domain launcher(nest.to_block());
  for (const ForLoop& loop : stmts_in<ForLoop>(nest.body)) {
    const Expr trips = trip_count(loop);
    if (!launcher.is_parameter(trips)) continue;
    std::vector<Tie> ties(nest.loops.size());
    for (const Polynomial& position : positions_in(loop)) {
      const Polynomial own = position.slope(loop.counter).value_or(0);
      for (size_t axis = 0; axis < ties.size(); ++axis) {
        const Polynomial step = position.slope(nest.loops[axis].counter).value_or(0);
        ties[axis] = std::max(ties[axis], tie_between(step, own, trips));
      }
    }
    const Tie best = std::ranges::max(ties);
    for (size_t axis = ties.size(); axis-- > 0 && best != Tie::None;) {
      if (ties[axis] != best) continue;
      all.push_back({loop, axis, best != Tie::Tiles, best == Tie::Slides});
      axes.insert(axis);
      if (best >= Tie::Dilates) certain.push_back(all.back());
      // One loop slides along each arm of a star. Any other tie is to the innermost that fits.
      if (best != Tie::Slides) break;
    }
  }
  return axes.size() > 1 ? all : certain;
}

int64_t written_out_size(const Block& block) {
  int64_t size = 0;
  for (const Stmt& stmt : block) {
    const auto* loop = stmt.as<ForLoop>();
    const int64_t trips = loop && is_short_window(*loop) ? *evaluate(trip_count(*loop)) : 1;
    if (!loop) {
      for (const Expr& operand :
           stmt.as<Store>() ? std::vector{stmt.as<Store>()->value} : operands_of(stmt))
        size += operations_in(operand);
    }
    for (const Block* body : bodies_of(stmt)) size += trips * written_out_size(*body);
  }
  return size;
}

bool is_short_window(const ForLoop& loop) {
  const auto trips = evaluate(trip_count(loop));
  return trips > 0 && trips <= thresholds::longest_unrolled_window;
}

ForLoop from_fixed_start(ForLoop loop, const VarSet& counters) {
  if (!uses_any(loop.begin, counters) || contains_expr<Load>(loop.begin)) return loop;
  const Expr trips = Polynomial(trip_count(loop)).to_expr();
  if (uses_any(trips, counters)) return loop;
  loop.body = substitute(loop.body, {{loop.counter.name, loop.begin + Expr(loop.counter)}});
  loop.begin = index_constant(0);
  loop.end = trips;
  return loop;
}

bool has_window_along_threads(const Nest& nest) {
  return std::ranges::any_of(window_loops(nest), [&](const WindowLoop& it) {
    return it.axis + 1 == nest.loops.size() && it.overlaps;
  });
}

}  // namespace heddle
