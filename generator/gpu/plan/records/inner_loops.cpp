#include "generator/gpu/plan/records/inner_loops.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

std::vector<Expr> factors_of(const Polynomial& value) {
  std::vector<Expr> factors;
  for (const auto& term : value.terms())
    factors.insert(factors.end(), term.factors.begin(), term.factors.end());
  return factors;
}

}  // namespace

std::optional<InnerLoops> InnerLoops::of(const Nest& nest) {
  InnerLoops inner(nest);
  bool is_bounded = true;
  visit_stmts(nest.body, [&](const Stmt& stmt) {
    if (const auto* loop = stmt.as<ForLoop>()) is_bounded &= inner.add(*loop);
  });
  for (const auto& [name, loop] : inner.loops_) {
    const auto is_inner = [&](const Expr& it) { return inner.is_inner(it); };
    const bool is_short = std::ranges::all_of(factors_of(Polynomial(loop.begin)), is_inner) &&
                          std::ranges::all_of(factors_of(Polynomial(loop.end)), is_inner);
    is_bounded &= inner.is_fixed(loop) || is_short;
  }
  return is_bounded ? std::optional(inner) : std::nullopt;
}

bool InnerLoops::add(const ForLoop& loop) {
  const ForLoop& namesake = loops_.emplace(loop.counter.name, loop).first->second;
  if (namesake.begin != loop.begin || namesake.end != loop.end) return false;
  if (!is_fixed(loop)) return true;
  const Polynomial trips(trip_count(loop));
  if (const auto count = trips.as_constant()) return *count > 0;
  const auto more = (trips - length_.value_or(trips)).as_constant();
  if (!more || without_traps(trip_count(loop)) != trip_count(loop)) return false;
  if (*more >= 0) length_ = trips;
  const Expr test = at_most(1, trips);
  if (std::ranges::count(have_trips_, test) == 0) have_trips_.push_back(test);
  domain_ = domain_.given(less(loop.begin, loop.end), true);
  return true;
}

std::vector<ForLoop> InnerLoops::around(const Access& access) const {
  std::vector<ForLoop> loops;
  for (const Var& counter : access.domain.counters()) {
    if (loops_.contains(counter.name)) loops.push_back(loops_.at(counter.name));
  }
  return loops;
}

bool InnerLoops::is_fixed(const ForLoop& loop) const {
  return domain_.is_parameter(loop.begin + loop.end);
}

bool InnerLoops::follows_length(const Polynomial& value) const {
  const std::vector<Expr> known = factors_of(length_.value_or(0));
  return std::ranges::all_of(factors_of(value),
                             [&](const Expr& it) { return std::ranges::count(known, it) > 0; });
}

bool InnerLoops::is_inner(const Expr& factor) const {
  const VarSet used = used_vars(factor);
  return follows_length(Polynomial(factor)) ||
         std::ranges::all_of(used, [&](const auto& it) { return loops_.contains(it.first); });
}

std::optional<int64_t> InnerLoops::at_length(const Polynomial& value, int64_t length) const {
  if (value.as_constant() || !length_) return value.as_constant();
  if (const auto more = (value - *length_).as_constant()) return length + *more;
  if (factors_of(*length_).size() > 1 || !follows_length(value)) return {};
  int64_t sum = 0;
  for (const auto& term : value.terms()) {
    int64_t product = term.coefficient;
    for (size_t power = term.factors.size(); power > 0; --power) product *= length;
    sum += product;
  }
  return sum;
}

int64_t InnerLoops::steps_of(const Access& access, int64_t length) const {
  constexpr int64_t countless = 1 << 30;
  int64_t steps = 1;
  for (const ForLoop& loop : around(access)) {
    const auto trips = bound(Polynomial(trip_count(loop)), access.domain, Side::Upper);
    const int64_t most = trips ? at_length(*trips, length).value_or(length) : countless;
    steps = std::min(steps * std::clamp<int64_t>(most, 1, countless), countless);
  }
  return steps;
}

}  // namespace heddle
