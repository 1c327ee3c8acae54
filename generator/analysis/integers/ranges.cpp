#include "generator/analysis/integers/ranges.h"

#include <algorithm>

#include "generator/analysis/integers/index_math.h"

namespace heddle {

using namespace ir;

Range Range::clamped_to(const Range& limits) const {
  return {std::clamp(low, limits.low, limits.high), std::clamp(high, limits.low, limits.high)};
}

Range range_of(const Type& type) {
  if (type.is_bool()) return {0, 1};
  const Wide values = Wide{1} << (type.element_bytes() * 8);
  return type.is_signed() ? Range{-values / 2, (values / 2) - 1} : Range{0, values - 1};
}

Range Ranges::of(const Expr& expr) const {
  const Range whole_type = range_of(expr.type());
  const auto wrapped = [&](const Range& range) {
    return whole_type.contains(range) ? range : whole_type;
  };
  if (const auto bits = constant_value(expr)) {
    const Wide value = expr.type().is_signed() ? Wide{*bits} : Wide{static_cast<uint64_t>(*bits)};
    return {value, value};
  }
  if (const auto* var = expr.as<Var>(); var && known_.contains(var->name)) {
    return known_.at(var->name).clamped_to(whole_type);
  }
  if (const Expr* operand = exact_operand(expr)) return of(*operand).clamped_to(whole_type);
  if (const auto* it = expr.as<Cast>(); it && it->operand.type().is_integer()) {
    return wrapped(of(it->operand));
  }
  if (const auto* it = expr.as<Unary>(); it && it->op == UnaryOp::Negate) {
    return wrapped(-of(it->operand));
  }
  if (const auto* it = expr.as<Binary>(); it && expr.type().is_integer()) {
    const Range range = of_binary(*it, whole_type);
    return expr.type().is_signed() ? range.clamped_to(whole_type) : wrapped(range);
  }
  return whole_type;
}

Range Ranges::of_binary(const Binary& it, const Range& whole_type) const {
  const Range a = of(it.left);
  const Range b = of(it.right);
  switch (it.op) {
    case BinaryOp::Add: return a + b;
    case BinaryOp::Sub: return a - b;
    case BinaryOp::Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case BinaryOp::Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case BinaryOp::Mul: {
      if (!range_of(index_type).contains(a) || !range_of(index_type).contains(b)) return whole_type;
      const auto corners = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
      return {std::min(corners), std::max(corners)};
    }
    case BinaryOp::Div:
      return b.low > 0 && b.low == b.high ? Range{a.low / b.low, a.high / b.low} : whole_type;
    case BinaryOp::Mod:
      return b.low > 0 ? Range{a.low < 0 ? 1 - b.high : 0, b.high - 1} : whole_type;
    case BinaryOp::BitAnd: return b.low >= 0 ? Range{0, b.high} : whole_type;
    case BinaryOp::ShiftRight: {
      const bool is_fixed = b.low == b.high && Range{0, 63}.contains(b);
      return is_fixed ? Range{a.low >> b.low, a.high >> b.low} : whole_type;
    }
    default: return whole_type;
  }
}

}  // namespace heddle
