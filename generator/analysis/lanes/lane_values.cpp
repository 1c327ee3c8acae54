#include "generator/analysis/lanes/lane_values.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "ir/fold.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;
using Factors = LaneValue::Factors;
using Product = LaneValue::Product;

constexpr size_t warp_symbol = 0;  // The warp's number in its block.
// Within these, no product overflows and none takes long.
constexpr int64_t largest_factor = int64_t{1} << 24;
constexpr size_t most_terms = 32;

int64_t at_lane(const Factors& factors, size_t lane) {
  return factors[factors.size() == 1 ? 0 : lane];
}

// Adds a * b * product.
void add_term(LaneValue& value, const Product& product, const Factors& a, const Factors& b = {1}) {
  Factors sum(std::max(a.size(), b.size()));
  const Factors& before = value.terms.try_emplace(product, Factors{0}).first->second;
  sum.resize(std::max(sum.size(), before.size()));
  for (size_t lane = 0; lane < sum.size(); ++lane)
    sum[lane] = at_lane(before, lane) + at_lane(a, lane) * at_lane(b, lane);
  if (std::ranges::count(sum, sum.front()) == std::ssize(sum)) sum.resize(1);
  value.terms[product] = sum;
  if (sum == Factors{0}) value.terms.erase(product);
}

LaneValue product_of(const LaneValue& a, const LaneValue& b) {
  if (a.culprit || b.culprit) return a.culprit ? a : b;
  LaneValue result{.is_clamped = a.is_clamped || b.is_clamped};
  for (const auto& [left, left_factors] : a.terms) {
    for (const auto& [right, right_factors] : b.terms) {
      Product both(left.size() + right.size());
      std::ranges::merge(left, right, both.begin());
      add_term(result, both, left_factors, right_factors);
    }
  }
  return result;
}

bool is_small(const LaneValue& value) {
  return value.terms.size() <= most_terms && std::ranges::all_of(value.terms, [](const auto& term) {
           return std::ranges::all_of(term.second,
                                      [](int64_t it) { return std::abs(it) <= largest_factor; });
         });
}

std::optional<LaneValue> on_numbers(BinaryOp op, const LaneValue& left, const LaneValue& right) {
  const auto a = as_numbers(left);
  const auto b = as_numbers(right);
  if (!a || !b) return {};
  constexpr int widest_shift = 31;
  // Negative numbers are divided and shifted by rules that depend on their type.
  const bool minds_signs = op == BinaryOp::Div || op == BinaryOp::Mod ||
                           op == BinaryOp::ShiftLeft || op == BinaryOp::ShiftRight;
  Factors numbers(std::max(a->size(), b->size()));
  for (size_t lane = 0; lane < numbers.size(); ++lane) {
    if (minds_signs && (at_lane(*a, lane) < 0 || at_lane(*b, lane) < 0)) return {};
    const auto number = fold<int64_t>(op, at_lane(*a, lane), at_lane(*b, lane), widest_shift);
    if (!number) return {};
    numbers[lane] = *number;
  }
  LaneValue value;
  add_term(value, {}, numbers);
  return value;
}

// A lane's own value, where the other operand is an edge: a size from above, or anything from
// below.
std::optional<LaneValue> unclamped(BinaryOp op, LaneValue own, LaneValue edge) {
  if (own.is_uniform()) std::swap(own, edge);
  if (own.is_uniform() || !edge.is_uniform() || (op == BinaryOp::Min && as_numbers(edge)))
    return {};
  own.is_clamped = true;
  return own;
}

}  // namespace

LaneValue sum_of(LaneValue a, const LaneValue& b, int64_t sign) {
  if (b.culprit) return b;
  a.is_clamped |= b.is_clamped;
  for (const auto& [product, factors] : b.terms) add_term(a, product, factors, {sign});
  return a;
}

std::optional<Factors> as_numbers(const LaneValue& value) {
  if (value.culprit || value.terms.size() != value.terms.count({})) return {};
  return value.terms.empty() ? Factors{0} : value.terms.at({});
}

LaneValue uniform_constant(int64_t value) {
  LaneValue result;
  add_term(result, {}, {value});
  return result;
}

bool LaneValue::is_uniform() const {
  return !culprit && std::ranges::all_of(terms, [](auto& it) { return it.second.size() == 1; });
}

bool LaneValue::has_known_distances() const {
  return !culprit && !is_clamped && std::ranges::all_of(terms, [](auto& it) {
    return it.first.empty() || it.second.size() == 1;
  });
}

int64_t LaneValue::factor(const Product& product, size_t lane) const {
  const auto found = terms.find(product);
  return found == terms.end() ? 0 : at_lane(found->second, lane);
}

LaneValue LaneValue::given(size_t symbol, bool is_one) const {
  LaneValue result{.culprit = culprit, .is_clamped = is_clamped};
  for (const auto& [product, factors] : terms) {
    Product rest = product;
    if (std::erase(rest, symbol) == 0 || is_one) add_term(result, rest, factors);
  }
  return result;
}

bool move_alike(const LaneValue& a, const LaneValue& b) { return sum_of(a, b, -1).is_uniform(); }

LaneModel::LaneModel(int threads, int warp_lanes)
    : threads_(threads),
      lanes_(std::min(threads, warp_lanes)),
      symbols_{grid_query(GridValue::ThreadIndex, 0)},
      warp_lanes_(warp_lanes) {
  Factors numbers(lanes_);
  std::iota(numbers.begin(), numbers.end(), 0);
  add_term(thread_, {}, numbers);
  if (threads > warp_lanes) add_term(thread_, {warp_symbol}, {warp_lanes});
}

LaneModel::LaneModel(const Block& body, int threads, int warp_lanes) : LaneModel(threads, threads) {
  warp_lanes_ = warp_lanes;
  is_widest_row_ = false;
  for (const GridQuery& query : exprs_in<GridQuery>(body))
    is_one_row_ &= query.value != GridValue::ThreadIndex || query.axis == 0;
}

LaneValue LaneModel::symbol_for(const Expr& meaning) {
  symbols_.push_back(meaning);
  return {{{{symbols_.size() - 1}, {1}}}};
}

LaneValue LaneModel::moved(const LaneValue& value, const LaneValue& step, const Expr& meaning) {
  return sum_of(value, product_of(step, symbol_for(meaning)));
}

LaneValue LaneModel::of_variable(const Var& var, const LaneVariables& variables) {
  if (const auto own = variables.find(var.name); own != variables.end()) return own->second;
  const auto [known, is_new] = parameters_.try_emplace(var.name);
  if (is_new) known->second = symbol_for(var);
  return known->second;
}

LaneValue LaneModel::of_query(const Expr& expr) {
  const GridQuery& query = *expr.as<GridQuery>();
  if (query.value == GridValue::ThreadIndex && !is_one_row_) return {.culprit = expr};
  if (query.value == GridValue::ThreadIndex) return query.axis == 0 ? thread_ : LaneValue{};
  if (query.value == GridValue::BlockSize && is_widest_row_)
    return uniform_constant(query.axis == 0 ? threads_ : 1);
  return symbol_for(expr);
}

LaneValue LaneModel::of_table(const Expr& cell, const std::vector<LaneValue>& subscripts) {
  const auto table = cell.as<Load>() ? tables_.find(cell.as<Load>()->array.name) : tables_.end();
  if (table == tables_.end() || !std::ranges::all_of(subscripts, &LaneValue::is_uniform))
    return {.culprit = cell};
  return moved(table->second, uniform_constant(1), cell);
}

// With g dividing both `by` and all that is symbolic, the dividend is g * whole + rest. The lanes
// must agree on `whole`, unless g is all of `by`. Negative dividends are not thought of: these are
// places in a block.
std::optional<LaneValue> LaneModel::divided(const Expr& expr, const LaneValue& dividend,
                                            int64_t by) {
  int64_t grain = by;
  for (const auto& [product, factors] : dividend.terms) {
    for (const int64_t factor : factors) {
      if (factor < 0) return {};
      if (!product.empty()) grain = std::gcd(grain, factor);
    }
  }
  LaneValue whole{.is_clamped = dividend.is_clamped};
  LaneValue rest = whole;
  for (const auto& [product, factors] : dividend.terms) {
    Factors wholes = factors;
    Factors rests = factors;
    for (int64_t& it : wholes) it /= grain;
    for (int64_t& it : rests) it %= grain;
    add_term(whole, product, wholes);
    add_term(rest, product, rests);
  }
  const bool is_quotient = expr.as<Binary>()->op == BinaryOp::Div;
  if (grain == by) return is_quotient ? whole : rest;
  if (!whole.is_uniform()) return {};
  return is_quotient ? symbol_for(expr) : moved(rest, uniform_constant(grain), expr);
}

std::optional<LaneValue> LaneModel::of_operation(const Expr& expr,
                                                 const std::vector<LaneValue>& in) {
  const Type& type = expr.type();
  if (!type.is_integer() && !type.is_bool() && !type.is_pointer()) return {};
  if (const auto* it = expr.as<Cast>()) {
    const Type& from = it->operand.type();
    const bool keeps = from.is_integer() && type.element_bytes() >= int_type.element_bytes();
    return keeps || holds_all_values(type, from) ? std::optional(in[0]) : std::nullopt;
  }
  if (expr.as<Select>()) return sum_of(in[2], product_of(in[0], sum_of(in[1], in[2], -1)));
  if (expr.as<Unary>() && expr.as<Unary>()->op == UnaryOp::Negate) return sum_of({}, in[0], -1);
  if (expr.as<Unary>() && expr.as<Unary>()->op == UnaryOp::Not)
    return on_numbers(BinaryOp::Equal, in[0], {});
  const auto* it = expr.as<Binary>();
  if (!it) return {};
  if (it->op <= BinaryOp::Sub) return sum_of(in[0], in[1], it->op == BinaryOp::Add ? 1 : -1);
  if (it->op == BinaryOp::Mul) return product_of(in[0], in[1]);
  if (auto numbers = on_numbers(it->op, in[0], in[1])) return numbers;
  if (it->op == BinaryOp::Min || it->op == BinaryOp::Max) return unclamped(it->op, in[0], in[1]);
  const auto by = as_numbers(in[1]);
  const bool divides = it->op <= BinaryOp::Mod && by && by->size() == 1 && by->front() > 0;
  return divides ? divided(expr, in[0], by->front()) : std::nullopt;
}

LaneValue LaneModel::value(const Expr& expr, const LaneVariables& variables) {
  if (const auto* it = expr.as<Var>()) return of_variable(*it, variables);
  if (expr.as<GridQuery>()) return of_query(expr);
  // In a block of any shape, these are a thread's number and whole warps.
  static const Expr width = grid_query(GridValue::BlockSize, 0);
  static const Expr block_threads = width * grid_query(GridValue::BlockSize, 1);
  static const Expr thread_number =
      grid_query(GridValue::ThreadIndex, 1) * width + grid_query(GridValue::ThreadIndex, 0);
  if (expr == thread_number) return thread_;
  if (expr == block_threads && !is_widest_row_)
    return moved({}, uniform_constant(warp_lanes_), expr);
  if (const auto number = constant_value(expr)) {
    const bool fits = *number >= -largest_factor && *number <= largest_factor;
    return fits ? uniform_constant(*number) : symbol_for(expr);
  }
  std::vector<LaneValue> in;
  for (const Expr& operand : operands_of(expr)) in.push_back(value(operand, variables));
  const auto* cell = expr.as<Load>();
  const auto* address = expr.as<Address>();
  if (cell || address) {
    const Var& array = cell ? cell->array : address->array;
    if (!array.type.is_pointer()) return of_table(expr, in);
    in = {sum_of(of_variable(array, variables), in.front())};
    if (address) return in.front();
  }
  const auto unknown = std::ranges::find_if(in, [](const LaneValue& it) { return !!it.culprit; });
  if (unknown != in.end()) return *unknown;
  if (const auto result = of_operation(expr, in); result && is_small(*result)) return *result;
  if (!has(expr, Trait::PerLane) && std::ranges::all_of(in, &LaneValue::is_uniform))
    return symbol_for(expr);
  return {.culprit = expr};
}

std::vector<bool> LaneModel::lanes_where(const Expr& condition, bool holds,
                                         const LaneVariables& variables) {
  if (const auto* it = condition.as<Unary>(); it && it->op == UnaryOp::Not)
    return lanes_where(it->operand, !holds, variables);
  std::vector<bool> lanes(lanes_, true);
  const auto* it = condition.as<Binary>();
  if (it && it->op >= BinaryOp::And) {
    const std::vector<bool> left = lanes_where(it->left, holds, variables);
    const std::vector<bool> right = lanes_where(it->right, holds, variables);
    const bool needs_both = (it->op == BinaryOp::And) == holds;
    for (size_t lane = 0; lane < lanes_; ++lane)
      lanes[lane] = needs_both ? left[lane] && right[lane] : left[lane] || right[lane];
    return lanes;
  }
  const auto in_first_warp = [&](const Expr& side) {
    return value(side, variables).given(warp_symbol, false);
  };
  const auto truth = it && is_comparison(it->op)
                         ? on_numbers(it->op, in_first_warp(it->left), in_first_warp(it->right))
                         : in_first_warp(condition);
  if (const auto numbers = truth ? as_numbers(*truth) : std::nullopt) {
    for (size_t lane = 0; lane < lanes_; ++lane)
      lanes[lane] = (at_lane(*numbers, lane) != 0) == holds;
  }
  return lanes;
}

}  // namespace heddle
