// Each value is followed as the set of polynomials that it may equal, whichever path is taken.
// Between two points no comparison of such polynomials changes, and so neither does the path.
#include "generator/footprint/linear_pieces.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/footprint/reports.h"
#include "generator/target/thresholds/footprints.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle::footprint {
namespace {

using namespace ir;

// How a value changes with the counter, within one piece. Each kind includes those before it.
enum class Trend : uint8_t { Constant, Linear, Monotonic, Unknown };

using Forms = std::vector<Polynomial>;  // Empty where they are not known.

struct Value {
  Trend trend = Trend::Constant;
  Forms forms;

  bool is_constant() const { return trend == Trend::Constant; }
  bool is_linear() const { return trend <= Trend::Linear && !forms.empty(); }
  bool operator==(const Value&) const = default;
};

Forms within_budget(Forms forms) {
  return forms.size() <= thresholds::most_forms ? std::move(forms) : Forms();
}

Value either(Value some, const Value& other) {
  if (some.forms.empty() || other.forms.empty()) return {std::max(some.trend, other.trend)};
  for (const Polynomial& form : other.forms) append_once(some.forms, form);
  return {std::max(some.trend, other.trend), within_budget(some.forms)};
}

template <typename Combine>
Forms for_all_pairs(const Value& left, const Value& right, const Combine& combine) {
  Forms forms;
  for (const Polynomial& one : left.forms) {
    for (const Polynomial& other : right.forms) append_once(forms, combine(one, other));
  }
  return within_budget(forms);
}

Polynomial operation(BinaryOp op, const Polynomial& left, const Polynomial& right) {
  return Polynomial(simplify(binary(op, left.to_expr(), right.to_expr())));
}

// The constant by which the operation divides, or in whose period a mask repeats.
std::optional<int64_t> modulus_of(const Binary& it) {
  const int64_t right = evaluate(it.right).value_or(0);
  if (right <= 0 || right > INT32_MAX) return {};
  if (it.op == BinaryOp::BitAnd) return std::bit_ceil(static_cast<uint64_t>(right) + 1);
  if (it.op != BinaryOp::ShiftRight) return right;
  return right < 31 ? std::optional(int64_t{1} << right) : std::nullopt;
}

int64_t common_factor(int64_t modulus, const Polynomial& slope) {
  for (const auto& term : slope.terms()) modulus = std::gcd(modulus, term.coefficient);
  return modulus;
}

Polynomial exact_quotient(const Polynomial& multiple, int64_t divisor) {
  Polynomial quotient;
  for (const auto& [coefficient, factors] : multiple.terms())
    quotient = quotient + Polynomial({coefficient / divisor, factors});
  return quotient;
}

class Cutter {
 public:
  Cutter(const ForLoop& loop, Cuts cuts, const Ranges& ranges)
      : loop_(loop), cuts_(cuts), ranges_(ranges), changed_(changed_vars(loop.body)) {
    changed_.emplace(loop.counter.name, loop.counter);
    values_[loop.counter.name] = {Trend::Linear, {Polynomial(loop.counter)}};
  }

  Pieces cut() && {
    follow(loop_.body);
    pieces_.are_found &= pieces_.points.size() <= thresholds::most_points &&
                         pieces_.divisions.size() <= thresholds::most_points;
    return std::move(pieces_);
  }

 private:
  void follow(const Block& block) {
    for (const Stmt& stmt : block) follow(stmt);
  }

  void follow(const Stmt& stmt) {
    if (const auto report = as_report(stmt)) {
      pieces_.are_found &=
          of(report->pointer).is_constant() && of(report->subscript).trend != Trend::Unknown;
    } else if (const auto it = as_definition(stmt)) {
      if (stmt.as<Declare>()) values_.erase(it->var.name);
      define(it->var, of(it->value));
    } else if (const auto* store = stmt.as<Store>()) {
      const bool is_fixed = std::ranges::all_of(
          operands_of(stmt), [&](const Expr& operand) { return of(operand).is_constant(); });
      define(store->array, {is_fixed ? Trend::Constant : Trend::Unknown});
    } else if (stmt.as<ForLoop>() || stmt.as<While>()) {
      follow_loop(stmt);
    } else {
      follow_parts(stmt);
    }
  }

  void follow_parts(const Stmt& stmt) {
    for (const Expr& control : operands_of(stmt)) pieces_.are_found &= of(control).is_constant();
    for (const Block* body : bodies_of(stmt)) follow(*body);
  }

  void follow_loop(const Stmt& stmt) {
    if (const auto* loop = stmt.as<ForLoop>()) values_[loop->counter.name] = counter_of(*loop);
    const VarSet carried = from_outside(written_vars({stmt}), {stmt});
    const VarSet outer = std::exchange(carried_, united(carried_, carried));
    const auto state = [&] {
      return mapped(carried, [&](const auto& it) { return held_by(it.second); });
    };
    for (auto before = state();; before = state()) {
      follow_parts(stmt);
      if (state() == before) break;
    }
    carried_ = outer;
  }

  static Value counter_of(const ForLoop& loop) {
    const auto begin = evaluate(loop.begin);
    const auto end = evaluate(loop.end);
    Value counter;
    if (!begin || !end || Wide{*end} - *begin > Wide{thresholds::most_forms}) return counter;
    for (int64_t at = *begin; at < *end; ++at) counter.forms.emplace_back(at);
    return counter;
  }

  // The old value stays among the possible ones, since a branch or a jump may skip the statement.
  void define(const Var& var, Value value) {
    if (carried_.contains(var.name)) value.forms.clear();
    const auto [known, is_new] = values_.emplace(var.name, value);
    if (!is_new) known->second = either(known->second, value);
  }

  Value held_by(const Var& var) const {
    const auto found = values_.find(var.name);
    return found == values_.end() ? Value() : found->second;
  }

  Value of(const Expr& expr) {
    const auto is_fetched = [](const Expr& it) { return it.as<Load>() || it.as<Call>(); };
    if (!uses_any(expr, changed_) && !any_expr(expr, is_fetched))
      return {Trend::Constant, expr.type().is_integer() ? Forms{Polynomial(expr)} : Forms()};
    if (const auto* var = expr.as<Var>()) return held_by(*var);
    std::vector<Value> operands = mapped(operands_of(expr), [&](const Expr& it) { return of(it); });
    if (const auto* cell = expr.as<Load>()) operands.push_back(held_by(cell->array));
    if (exact_operand(expr)) return operands[0];
    if (expr.as<Select>()) {
      return operands[0].is_constant() ? either(operands[1], operands[2]) : Value{Trend::Unknown};
    }
    const bool is_constant = std::ranges::all_of(operands, &Value::is_constant);
    const auto* it = expr.as<Binary>();
    if (it && !is_constant && is_comparison(it->op) && it->left.type().is_integer() &&
        holds_all_values(index_type, it->left.type()))
      return {cut_at(it->op, operands[0], operands[1]) ? Trend::Constant : Trend::Unknown};
    // Only signed arithmetic is known not to wrap.
    if (expr.type().is_signed()) {
      if (it) return of(*it, operands[0], operands[1]);
      if (const auto* sign = expr.as<Unary>()) {
        const Value start{Trend::Constant, {sign->op == UnaryOp::Negate ? 0 : -1}};
        return {operands[0].trend, for_all_pairs(start, operands[0], std::minus())};
      }
      const auto* cast = expr.as<Cast>();
      if (cast && cast->operand.type().is_bool() && is_constant) return {Trend::Constant, {0, 1}};
      if (cast && (holds_all_values(expr.type(), cast->operand.type()) ||
                   (expr.type() == index_type && exact_operand(cast->operand))))
        return operands[0];
    }
    return {is_constant ? Trend::Constant : Trend::Unknown};
  }

  Value of(const Binary& it, const Value& left, const Value& right) {
    const Trend most = std::max(left.trend, right.trend);
    const bool one_is_constant = left.is_constant() || right.is_constant();
    switch (it.op) {
      case BinaryOp::Add:
      case BinaryOp::Sub:
        if (!one_is_constant && most != Trend::Linear) return {Trend::Unknown};
        return {most, it.op == BinaryOp::Add ? for_all_pairs(left, right, std::plus())
                                             : for_all_pairs(left, right, std::minus())};
      case BinaryOp::Mul:
        if (!one_is_constant) return {Trend::Unknown};
        return {most, for_all_pairs(left, right, std::multiplies())};
      case BinaryOp::Min:
      case BinaryOp::Max:
        if (most == Trend::Constant || cut_at(BinaryOp::Less, left, right))
          return either(left, right);
        return {one_is_constant ? std::max(most, Trend::Monotonic) : Trend::Unknown};
      case BinaryOp::ShiftLeft:
        if (!right.is_constant()) return {Trend::Unknown};
        return {most, for_all_pairs(left, right, [](auto& value, auto& bits) {
                  return value * operation(BinaryOp::ShiftLeft, 1, bits);
                })};
      default: break;
    }
    if (most == Trend::Constant) {
      return {most, for_all_pairs(left, right, [&](auto& one, auto& other) {
                return operation(it.op, one, other);
              })};
    }
    const bool is_quotient = it.op == BinaryOp::Div || it.op == BinaryOp::ShiftRight;
    const bool is_remainder = it.op == BinaryOp::Mod || it.op == BinaryOp::BitAnd;
    if (!right.is_constant() || (!is_quotient && !is_remainder)) return {Trend::Unknown};
    if (const auto value = of_division(it, is_quotient, left, right)) return *value;
    return {is_quotient ? std::max(most, Trend::Monotonic) : Trend::Unknown};
  }

  std::optional<Value> of_division(const Binary& it, bool is_quotient, const Value& left,
                                   const Value& right) {
    if (cuts_ == Cuts::None || !left.is_linear() || right.forms.empty()) return {};
    if (!std::ranges::all_of(left.forms, [&](auto& form) { return !!form.slope(loop_.counter); }))
      return {};
    if (const auto modulus = modulus_of(it)) {
      int64_t period = 1;
      for (const Polynomial& form : left.forms)
        period = std::lcm(period, *modulus / common_factor(*modulus, *form.slope(loop_.counter)));
      if (period == 1) return of_whole_steps(it, is_quotient, left, *modulus);
      // Runs would be too short to save anything.
      if (period <= thresholds::longest_period) {
        pieces_.period = std::min<int64_t>(std::lcm(pieces_.period, period), INT32_MAX);
        return {};
      }
    }
    if (cuts_ != Cuts::AtPointsOfRun) return {};
    const auto in_run = [&](const Polynomial& dividend, const Polynomial& other) {
      append_once(pieces_.divisions, {it.op, dividend, other});
      const Polynomial moved =
          *dividend.slope(loop_.counter) * (Polynomial(loop_.counter) - Polynomial(loop_.begin));
      const Polynomial at_start = operation(it.op, dividend - moved, other);
      return is_quotient ? at_start : at_start + moved;
    };
    return Value{is_quotient ? Trend::Constant : Trend::Linear, for_all_pairs(left, right, in_run)};
  }

  // The dividend moves by multiples of the modulus. Where it changes sign, C rounds the other way.
  Value of_whole_steps(const Binary& it, bool is_quotient, const Value& left, int64_t modulus) {
    const bool truncates = it.op == BinaryOp::Div || it.op == BinaryOp::Mod;
    if (truncates && ranges_.of(it.left).low < 0)
      cut_at(BinaryOp::Less, left, {Trend::Constant, {0}});
    Forms forms;
    for (const Polynomial& form : left.forms) {
      const Polynomial moved = *form.slope(loop_.counter) * Polynomial(loop_.counter);
      const Polynomial at_zero = operation(it.op, form - moved, Polynomial(it.right));
      for (const int64_t off : {-1, 0, 1}) {
        if (off != 0 && !truncates) continue;
        append_once(forms, at_zero + (is_quotient ? exact_quotient(moved, modulus) + off
                                                  : Polynomial(off * modulus)));
      }
    }
    return {is_quotient ? Trend::Linear : Trend::Constant, within_budget(forms)};
  }

  // Adds the points that keep the comparison's result the same throughout each piece.
  bool cut_at(BinaryOp op, const Value& left, const Value& right) {
    if (cuts_ == Cuts::None || !left.is_linear() || !right.is_linear()) return false;
    const Forms differences = for_all_pairs(left, right, std::minus());
    for (const Polynomial& difference : differences) {
      const auto slope = difference.slope(loop_.counter);
      if (!slope) return false;
      const std::optional<int64_t> step = slope->as_constant();
      if (step == 0) continue;
      const Polynomial rest = difference - *slope * Polynomial(loop_.counter);
      const bool is_unit = step && std::abs(*step) == 1;
      const Polynomial root = is_unit ? rest * -*step : operation(BinaryOp::Div, 0 - rest, *slope);
      const bool cuts_below = (op == BinaryOp::Less || op == BinaryOp::GreaterEqual) == (step == 1);
      add_point(root);
      if (!is_unit || !is_ordering(op) || cuts_below) add_point(root - 1);
      if (!is_unit || !is_ordering(op) || !cuts_below) add_point(root + 1);
    }
    return !differences.empty();
  }

  void add_point(const Polynomial& point) {
    if ((point - Polynomial(loop_.begin)).as_constant().value_or(1) > 0 &&
        (Polynomial(loop_.end) - 1 - point).as_constant().value_or(1) > 0)
      append_once(pieces_.points, point);
  }

  const ForLoop& loop_;
  Cuts cuts_;
  const Ranges& ranges_;
  VarSet changed_;
  VarSet carried_;  // By the inner loops around the statement at hand.
  std::map<std::string, Value> values_;
  Pieces pieces_;
};

}  // namespace

Pieces pieces_of(const ForLoop& loop, Cuts cuts, const Ranges& ranges) {
  return Cutter(loop, cuts, ranges).cut();
}

}  // namespace heddle::footprint
