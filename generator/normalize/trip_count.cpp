#include "generator/normalize/trip_count.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

constexpr Wide longest_travel = Wide{1} << 60;

// Ranges called "ahead" are negated for a counter that falls, so that high is always further on.
// A test's limit is the first value of the counter that fails it.
class TripCounter {
 public:
  TripCounter(const Counter& counter, const Expr& start, const std::vector<LoopTest>& tests,
              const Ranges& ranges)
      : counter_(counter),
        start_(start),
        tests_(tests),
        ranges_(ranges),
        rises_(counter.step > 0),
        stride_(std::abs(counter.step)),
        start_ahead_(ahead(ranges.of(start))),
        type_ahead_(ahead(range_of(counter.var.type))) {}

  std::optional<TripCount> count() const {
    const std::optional<Range> visited = visited_values();
    if (!visited) return std::nullopt;
    const bool is_plain = limits_fit_index(*visited);
    if (is_plain && counter_.step == 1) {
      return TripCount{simplify(cast(index_type, start_)), nearest_limit(), true, *visited};
    }
    const Expr distance = is_plain && distance_fits_index() ? plain_distance() : clamped_distance();
    if (!distance) return std::nullopt;
    const Expr trips = simplify((distance + (stride_ - 1)) / stride_);
    return TripCount{constant(index_type, 0), trips, false, *visited};
  }

 private:
  Range ahead(const Range& range) const { return rises_ ? range : -range; }

  Range limit_ahead(const LoopTest& test) const {
    const Wide past = test.relation == Relation::Until ? 1 : 0;
    return ahead(ranges_.of(test.bound) - ranges_.of(test.probe.offset)) + Range{past, past};
  }

  Range nearest_limit_ahead() const {
    Range nearest = limit_ahead(tests_[0]);
    for (const LoopTest& test : tests_) {
      const Range limit = limit_ahead(test);
      nearest = {std::min(nearest.low, limit.low), std::min(nearest.high, limit.high)};
    }
    return nearest;
  }

  // != acts as < when the counter can neither jump over the bound nor start beyond it.
  bool orders(const LoopTest& test) const {
    if (test.relation != Relation::Differs) return true;
    if (stride_ != 1) return false;
    if (start_ahead_.high <= limit_ahead(test).low) return true;
    const bool may_come_round =
        counter_.wraps && start_ahead_.high + longest_travel > type_ahead_.high;
    return tests_.size() == 1 && test.probe.wrap_points.empty() && !may_come_round;
  }

  // A power of two brings a wrapped counter back to values that pass every ordered test.
  bool wrapping_never_ends() const {
    return counter_.var.type.element_bytes() >= int_type.element_bytes() &&
           std::has_single_bit(static_cast<uint64_t>(stride_)) &&
           std::ranges::all_of(tests_, [](const auto& it) { return it.probe.wrap_points.empty(); });
  }

  // Nothing if the counter or a probe may wrap.
  std::optional<Range> visited_values() const {
    const Range limit = nearest_limit_ahead();
    if (limit.low > type_ahead_.high) return std::nullopt;
    const Wide furthest =
        std::clamp(limit.high - 1 + stride_, start_ahead_.high, start_ahead_.high + longest_travel);
    if (furthest > type_ahead_.high && counter_.wraps && !wrapping_never_ends()) return {};
    const Range visited = ahead({start_ahead_.low, std::min(furthest, type_ahead_.high)});
    for (const LoopTest& test : tests_) {
      if (!orders(test)) return std::nullopt;
      for (const WrapPoint& point : test.probe.wrap_points) {
        if (!point.type.contains(visited + point.offset)) return std::nullopt;
      }
    }
    return visited;
  }

  bool limits_fit_index(const Range& visited) const {
    const Range index = range_of(index_type);
    return index.contains(visited) && std::ranges::all_of(tests_, [&](const LoopTest& test) {
             Range limit = limit_ahead(test);
             // The only test is the one that ends the loop, so its limit is reached.
             if (tests_.size() == 1) limit.high = std::min(limit.high, ahead(visited).high);
             const Range bound = ahead(limit) + ranges_.of(test.probe.offset) + Range{-1, 1};
             return index.contains(ahead(limit)) &&
                    index.contains(bound.clamped_to(range_of(test.bound.type())));
           });
  }

  bool distance_fits_index() const {
    return (nearest_limit_ahead() - start_ahead_).low >= range_of(index_type).low;
  }

  Expr nearest_limit() const {
    Expr nearest;
    for (const LoopTest& test : tests_) {
      const int64_t past = test.relation == Relation::Until ? counter_.step / stride_ : 0;
      const Expr limit = cast(index_type, test.bound) - simplify(test.probe.offset - past);
      nearest = nearest ? (rises_ ? minimum : maximum)(nearest, limit) : limit;
    }
    return simplify(nearest);
  }

  Expr plain_distance() const {
    const Expr start = cast(index_type, start_);
    return rises_ ? nearest_limit() - start : start - nearest_limit();
  }

  // For 64-bit values too far apart for index_type: subtracts in their own type, never below zero.
  Expr clamped_distance() const {
    const LoopTest& test = tests_[0];
    if (tests_.size() > 1 || test.bound.type().element_bytes() < index_type.element_bytes()) {
      return {};
    }
    const Expr first = substitute(test.probe.written, {{counter_.var.name, start_}});
    Expr last = test.bound;
    if (test.relation == Relation::Until) last = rises_ ? last + 1 : last - 1;
    const Expr& high = rises_ ? last : first;
    const Expr& low = rises_ ? first : last;
    const bool in_order = ranges_.of(high).low >= ranges_.of(low).high;
    return cast(index_type, (in_order ? high : maximum(high, low)) - low);
  }

  const Counter& counter_;
  const Expr& start_;
  const std::vector<LoopTest>& tests_;
  const Ranges& ranges_;
  bool rises_;
  int64_t stride_;
  Range start_ahead_;
  Range type_ahead_;
};

}  // namespace

std::optional<TripCount> count_trips(const Counter& counter, const Expr& start,
                                     const std::vector<LoopTest>& tests, const Ranges& ranges) {
  return TripCounter(counter, start, tests, ranges).count();
}

}  // namespace heddle
