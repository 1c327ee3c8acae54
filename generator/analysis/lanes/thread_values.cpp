#include "generator/analysis/lanes/thread_values.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>

#include "ir/fold.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Beyond this a product could overflow, and a value is no place in shared memory anyway.
constexpr int64_t largest = INT32_MAX;

// Known parts are divided and shifted only where rounding down is what C does.
std::optional<int64_t> apply(BinaryOp op, int64_t a, int64_t b) {
  constexpr int widest_shift = 31;
  const bool minds_signs = op == BinaryOp::Div || op == BinaryOp::Mod ||
                           op == BinaryOp::ShiftLeft || op == BinaryOp::ShiftRight;
  if (minds_signs && (a < 0 || b < 0)) return std::nullopt;
  return fold<int64_t>(op, a, b, widest_shift);
}

// The result's grain, if the operation keeps the known parts apart from the rest.
std::optional<int64_t> grain_of(BinaryOp op, const ThreadValues& left, const ThreadValues& right) {
  if (left.is_exact() && right.is_exact()) return 0;
  if (op == BinaryOp::Add || op == BinaryOp::Sub) return std::gcd(left.grain, right.grain);
  if (op == BinaryOp::Mul) {
    if ((!left.is_uniform() && right.grain != 0) || (!right.is_uniform() && left.grain != 0))
      return std::nullopt;
    return std::gcd(left.grain * right.grain,
                    std::gcd(left.grain * right[0], right.grain * left[0]));
  }
  if (!right.is_exact() || !right.is_uniform() || right[0] <= 0 || left.grain % right[0] != 0)
    return std::nullopt;
  if (op == BinaryOp::Div) return left.grain / right[0];
  return op == BinaryOp::Mod ? std::optional<int64_t>(0) : std::nullopt;
}

ThreadValues unknown_from(const ThreadValues& left, const ThreadValues& right) {
  return left.is_uniform() && right.is_uniform() ? ThreadValues::any_uniform() : ThreadValues{};
}

// Where a value would wrap around, only its being uniform is kept.
ThreadValues as_type(const Type& type, const ThreadValues& values) {
  if (type.is_bool()) return combine(BinaryOp::NotEqual, values, {{0}});
  const auto fits = [&](int64_t part) { return part >= 0 || type.is_signed(); };
  const bool is_kept = type.is_integer() && type.element_bytes() >= int_type.element_bytes() &&
                       std::ranges::all_of(values.known, fits);
  return is_kept ? values : unknown_from(values, values);
}

ThreadValues choose(const ThreadValues& test, const ThreadValues& yes, const ThreadValues& no) {
  if (test.is_exact() && test.is_uniform()) return test[0] != 0 ? yes : no;
  const ThreadValues gain = combine(BinaryOp::Sub, yes, no);
  return combine(BinaryOp::Add, no, combine(BinaryOp::Mul, test, gain));
}

}  // namespace

ThreadValues combine(BinaryOp op, const ThreadValues& left, const ThreadValues& right) {
  if (left.is_opaque() || right.is_opaque()) return {};
  const std::optional<int64_t> grain = grain_of(op, left, right);
  if (!grain || *grain > largest) return unknown_from(left, right);
  ThreadValues result{std::vector<int64_t>(std::max(left.known.size(), right.known.size())),
                      *grain};
  for (size_t thread = 0; thread < result.known.size(); ++thread) {
    const std::optional<int64_t> part = apply(op, left[thread], right[thread]);
    if (!part || std::abs(*part) > largest) return unknown_from(left, right);
    result.known[thread] = *part;
  }
  return result;
}

ThreadScope::ThreadScope(const Kernel& kernel, int warp_lanes)
    : thread_numbers_{std::vector<int64_t>(kernel.threads)}, warp_lanes_(warp_lanes) {
  std::iota(thread_numbers_.known.begin(), thread_numbers_.known.end(), 0);
  visit_exprs(kernel.body, [&](const Expr& expr) {
    const auto* query = expr.as<GridQuery>();
    if (query && query->value == GridValue::ThreadIndex && query->axis > 0) is_one_row_ = false;
  });
}

ThreadValues ThreadScope::of_query(const GridQuery& query) const {
  if (query.value != GridValue::ThreadIndex) return ThreadValues::any_uniform();
  return is_one_row_ ? thread_numbers_ : ThreadValues{};
}

ThreadValues ThreadScope::operator()(const Expr& expr) const {
  // Whatever shape the launcher gives a block, these are a thread's number and whole warps.
  static const Expr width = grid_query(GridValue::BlockSize, 0);
  static const Expr block_threads = width * grid_query(GridValue::BlockSize, 1);
  static const Expr thread_number =
      grid_query(GridValue::ThreadIndex, 1) * width + grid_query(GridValue::ThreadIndex, 0);
  if (expr == thread_number) return thread_numbers_;
  if (expr == block_threads) return {{0}, warp_lanes_};

  const ThreadScope& of = *this;
  return std::visit(
      Overloaded{
          [&](const IntConst& it) -> ThreadValues {
            if (it.value < -largest || it.value > largest) return ThreadValues::any_uniform();
            return {{it.value}};
          },
          [&](const Var& it) {
            const auto found = variables_.find(it.name);
            return found == variables_.end() ? ThreadValues::any_uniform() : found->second;
          },
          [&](const Unary& it) {
            const BinaryOp op = it.op == UnaryOp::Not ? BinaryOp::Equal : BinaryOp::Sub;
            const ThreadValues from{{it.op == UnaryOp::Complement ? -1 : 0}};
            return as_type(expr.type(), combine(op, from, of(it.operand)));
          },
          [&](const Binary& it) {
            return as_type(expr.type(), combine(it.op, of(it.left), of(it.right)));
          },
          [&](const Cast& it) { return as_type(expr.type(), of(it.operand)); },
          [&](const Select& it) {
            return choose(of(it.condition), of(it.if_true), of(it.if_false));
          },
          [&](const Field& it) { return unknown_from(of(it.record), {{0}}); },
          [&](const GridQuery& it) { return of_query(it); },
          [](const auto&) { return ThreadValues{}; },
      },
      expr.node().kind);
}

}  // namespace heddle
