#include "generator/analysis/shape.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>
#include <numeric>
#include <span>
#include <tuple>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/useful_sizes.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using Term = Polynomial::Term;

const Term& leading_term(const Polynomial& polynomial) {
  return *std::ranges::max_element(polynomial.terms(), {},
                                   [](const Term& term) { return term.factors.size(); });
}

// The multiple of `divisor` that `term` holds. By a plain number, the quotient is the nearest one:
// for a constant always, since (i - 1) * 100 + 1 ends in -99, and otherwise for a diagonal.
Polynomial divide(Term term, const Term& divisor) {
  for (const Expr& factor : divisor.factors) {
    const auto found = std::ranges::find(term.factors, factor);
    if (found == term.factors.end()) return 0;
    term.factors.erase(found);
  }
  const int64_t by = divisor.coefficient;
  const int64_t nearest = (term.coefficient + (term.coefficient < 0 ? -1 : 1) * (by - 1) / 2) / by;
  const int64_t rest = std::abs(term.coefficient - nearest * by);
  const bool rounds = divisor.factors.empty() && (term.factors.empty() || rest == 1);
  term.coefficient = rest == 0 || rounds ? nearest : 0;
  return Polynomial(term);
}

// Any answer is sound, as long as the coordinates times the strides add up to `index`.
std::vector<Polynomial> split(Polynomial index, const std::vector<Polynomial>& strides) {
  std::vector<Polynomial> coordinates(strides.size());
  for (size_t dimension = strides.size() - 1; dimension > 0; --dimension) {
    const Polynomial& stride = strides[dimension];
    // Taking out i * (n + 2) can leave a further multiple of n behind.
    for (size_t round = 0; round <= stride.degree(); ++round) {
      Polynomial quotient;
      for (const Term& term : index.terms())
        quotient = quotient + divide(term, leading_term(stride));
      coordinates[dimension] = coordinates[dimension] + quotient;
      index = index - quotient * stride;
    }
  }
  coordinates.front() = index;
  return coordinates;
}

// i * n + n - 1 splits as (-1, i + 1), but belongs with its row as (n - 1, i).
void borrow_for_negatives(std::vector<Polynomial>& coordinates,
                          const std::vector<Polynomial>& strides, const Domain& domain) {
  for (size_t dimension = 0; dimension + 1 < strides.size(); ++dimension) {
    const auto most = bound(coordinates[dimension], domain, Side::Upper);
    if (!most || !proves_nonnegative(-1 - *most, domain)) continue;
    const std::vector<Polynomial> finer(strides.begin(),
                                        strides.begin() + static_cast<ptrdiff_t>(dimension) + 1);
    const std::vector<Polynomial> borrowed = split(strides[dimension + 1], finer);
    for (size_t at = 0; at <= dimension; ++at) coordinates[at] = coordinates[at] + borrowed[at];
    coordinates[dimension + 1] = coordinates[dimension + 1] - 1;
  }
}

// A row of 3 * n that is entered at n or 2 * n is three rows of n.
Polynomial section_of(const Polynomial& step, const std::vector<Access>& accesses) {
  if (step.terms().size() != 1 || step.degree() == 0) return step;
  Term section = step.terms().front();
  for (const Access& access : accesses) {
    for (const Term& term : access.index.terms()) {
      if (term.same_factors(section))
        section.coefficient = std::gcd(section.coefficient, term.coefficient);
    }
  }
  return Polynomial(section);
}

// The counters, outermost first, then the quotients and remainders into which one is decoded.
std::vector<Expr> digits_of(const Access& access) {
  std::vector<Expr> digits;
  for (const Var& counter : access.domain.counters()) {
    // Steps from a start that varies may land on any cell of their row.
    if (!steps_from_irregular_start(access.index, counter, access.domain))
      digits.push_back(cast(index_type, counter));
  }
  for (const Term& term : access.index.terms()) {
    for (const Expr& factor : term.factors) {
      const auto* it = factor.as<Binary>();
      const bool divides = it && (it->op == BinaryOp::Div || it->op == BinaryOp::Mod);
      if (divides && !access.domain.is_parameter(factor)) digits.push_back(factor);
    }
  }
  return digits;
}

// Whether a counter that moves cell by cell stops at `step`, which is then the length of a row.
bool ends_a_row(const Polynomial& step, const Access& access) {
  const std::vector<Polynomial>& facts = access.domain.facts();
  return std::ranges::any_of(access.domain.counters(), [&](const Var& counter) {
    return access.index.slope(counter) == 1 &&
           std::ranges::count(facts, step - Polynomial(counter) - 1) > 0;
  });
}

// The steps that counters take through the array, from the finest. Where sizes give no order, a
// row's length comes first, and the steps of outer loops are taken to be the longer.
std::vector<Polynomial> steps_of(const std::vector<Access>& accesses) {
  using Rank = std::tuple<size_t, int64_t, int64_t>;
  std::vector<std::pair<Rank, Polynomial>> ranked;
  for (const Access& access : accesses) {
    int64_t outwardness = 0;
    for (const Expr& digit : digits_of(access)) {
      --outwardness;
      const auto slope = access.index.coefficient_of(digit);
      if (!slope || *slope == 0 || !access.domain.is_parameter(slope->to_expr())) continue;
      const Polynomial step =
          section_of(leading_term(*slope).coefficient < 0 ? 0 - *slope : *slope, accesses);
      // Multiples of one product, such as n, n + 1 and 2 * n, go by size, at their outermost place.
      const int64_t size = leading_term(step).coefficient + std::ssize(step.terms());
      const int64_t place =
          ends_a_row(step, access) ? std::numeric_limits<int64_t>::min() : outwardness;
      ranked.emplace_back(Rank{step.degree(), place, size}, step);
    }
  }
  std::multimap<Rank, Polynomial> ordered;
  for (auto [rank, step] : ranked) {
    for (const auto& [other_rank, other] : ranked) {
      if (!leading_term(other).same_factors(leading_term(step))) continue;
      std::get<1>(rank) = std::max(std::get<1>(rank), std::get<1>(other_rank));
    }
    ordered.emplace(rank, step);
  }
  std::vector<Polynomial> steps;
  steps.reserve(ordered.size());
  for (const auto& [rank, step] : ordered) steps.push_back(step);
  return steps;
}

std::vector<Polynomial> strides_of(const std::vector<Access>& accesses) {
  std::vector<Polynomial> strides = {1};
  for (const Polynomial& step : steps_of(accesses)) {
    const std::vector<Polynomial> parts = split(step, strides);
    const bool is_known = std::ranges::all_of(parts, [](auto& it) { return it.degree() == 0; }) &&
                          std::abs(*parts.front().as_constant()) <= 1;
    const bool is_next_multiple = step.degree() == 0 && parts.front() == 0 && parts.back() != 1;
    if (!is_known || is_next_multiple) strides.push_back(step);
  }
  return strides;
}

// Parameters that serve as nothing but a stride, so that any may be the finer.
int64_t count_free_strides(const std::vector<Polynomial>& strides,
                           const std::vector<Access>& accesses) {
  const auto is_free = [&](const Polynomial& stride) {
    const Expr value = stride.to_expr();
    const Var* var = as_variable(value);
    const auto uses_it = [&](const Polynomial& it) { return it != stride && it.uses(*var); };
    return var && std::ranges::none_of(strides, uses_it) &&
           std::ranges::none_of(accesses.front().domain.facts(), uses_it);
  };
  return std::ranges::count_if(strides, is_free);
}

struct Dimension {
  Polynomial stride;               // Not negative.
  std::optional<Polynomial> span;  // From its first coordinate to its last.

  Polynomial reach() const { return *span * stride; }
};

// Each stride that is ever taken is longer than all that are no longer can reach together.
std::vector<Expr> nested_in_any_order(const std::vector<Dimension>& dimensions) {
  const auto strided = std::span(dimensions).subspan(1);
  std::vector<Expr> tests;
  for (const Dimension& it : strided) {
    Polynomial reach = dimensions.front().reach();
    for (const Dimension& other : strided) {
      if (&other == &it) continue;
      reach = reach +
              Polynomial(select(at_most(other.stride, it.stride),
                                other.span->to_expr() * other.stride.to_expr(), index_constant(0)));
    }
    tests.push_back(
        simplify(binary(BinaryOp::Or, at_most(*it.span, 0), at_most(reach + 1, it.stride))));
  }
  return tests;
}

// A step along a diagonal, such as 8 * pitch - 8, is made of the steps along the axes.
std::vector<Polynomial> axes_among(const std::vector<Polynomial>& strides) {
  std::vector<Polynomial> axes = {1};
  for (const Polynomial& stride : strides) {
    if (stride.degree() > 0) append_once(axes, Polynomial(Term{1, leading_term(stride).factors}));
  }
  return axes;
}

std::optional<Shape> shape_by(const std::vector<Polynomial>& strides,
                              const std::vector<Access>& accesses) {
  if (strides.size() == 1) return {};

  Shape shape{.strides = strides};
  Domain everywhere = accesses.front().domain;
  for (const Access& access : accesses) {
    shape.coordinates.push_back(split(access.index, strides));
    borrow_for_negatives(shape.coordinates.back(), strides, access.domain);
    everywhere = everywhere.shared_with(access.domain);
  }

  std::vector<Dimension> dimensions;
  const bool is_view = count_free_strides(strides, accesses) > 1;
  for (size_t dimension = 0; dimension < strides.size(); ++dimension) {
    std::vector<PlacedValue> values;
    values.reserve(accesses.size());
    for (size_t at = 0; at < accesses.size(); ++at) {
      values.push_back({shape.coordinates[at][dimension], accesses[at].domain});
    }
    Dimension& it = dimensions.emplace_back(Dimension{absolute(strides[dimension], everywhere)});
    if (!is_view && dimension + 1 == strides.size()) break;
    const auto least = bound(values, Side::Lower);
    const auto most = bound(values, Side::Upper);
    if (least && most) it.span = *most - *least;
  }
  if (is_view && std::ranges::all_of(dimensions, [](auto& it) { return it.span.has_value(); })) {
    shape.assumptions = nested_in_any_order(dimensions);
    return shape;
  }

  // Each stride must be longer than all finer dimensions can reach together.
  Polynomial reach;
  for (size_t dimension = 0; dimension + 1 < strides.size(); ++dimension) {
    if (!dimensions[dimension].span) return {};
    reach = reach + dimensions[dimension].reach();
    const Polynomial& next = dimensions[dimension + 1].stride;
    if (proves_nonnegative(reach - next, everywhere)) return {};
    if (!proves_nonnegative(next - reach - 1, everywhere)) {
      shape.assumptions.push_back(at_most(reach + 1, next));
    }
  }
  return useful_sizes_meet(shape.assumptions, everywhere) ? std::optional(shape) : std::nullopt;
}

}  // namespace

std::optional<Shape> shape_of(const std::vector<Access>& accesses) {
  const std::vector<Polynomial> strides = strides_of(accesses);
  if (auto shape = shape_by(strides, accesses)) return shape;
  const std::vector<Polynomial> axes = axes_among(strides);
  return axes == strides ? std::nullopt : shape_by(axes, accesses);
}

}  // namespace heddle
