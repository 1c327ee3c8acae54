#include "ir/layout.h"

namespace heddle::ir {
namespace {

const Expr zero = constant({Scalar::I32}, 0);
const Expr one = constant({Scalar::I32}, 1);

// These leave named constants standing, and keep the emitted arithmetic short.
Expr times(const Expr& a, const Expr& b) {
  const auto is_literal = [](const Expr& it) {
    return it.as<IntConst>() && it.as<IntConst>()->name.empty();
  };
  if (is_literal(a) && is_literal(b))
    return constant(int_type, *constant_value(a) * *constant_value(b));
  if (a == one) return b;
  return b == one ? a : a * b;
}
Expr plus(const Expr& a, const Expr& b) { return a == zero ? b : b + a; }
Expr over(const Expr& a, const Expr& b) { return b == one ? a : a / b; }

Expr extent_in(const Digits& digits, int axis, Expr extent) {
  for (const Digit& digit : digits) {
    if (digit.axis == axis) extent = times(extent, digit.extent);
  }
  return extent;
}

}  // namespace

Expr Swizzle::moved(const Expr& line, const Expr& place) const {
  return orders == 1 ? place : binary(BinaryOp::BitXor, place, line % orders * chunk);
}

Digits Layout::threads() const {
  Digits digits = lanes;
  digits.insert(digits.end(), warps.begin(), warps.end());
  return digits;
}

Layout& Layout::then(Digits Layout::* unit, int axis, const Expr& extent) {
  const Expr stride = unit == &Layout::offsets ? count_along(offsets, axis) : this->extent(axis);
  if (extent != one) (this->*unit).push_back({axis, extent, stride});
  return *this;
}

Layout& Layout::then(Digits Layout::* unit, int axis, int64_t extent) {
  return then(unit, axis, constant(int_type, extent));
}

Expr Layout::extent(int axis) const {
  return extent_in(threads(), axis, count_along(registers, axis));
}

Digits digits_along(Digits digits, int axis) {
  std::erase_if(digits, [&](const Digit& digit) { return digit.axis != axis; });
  return digits;
}

Expr count_of(const Digits& digits) {
  Expr count = one;
  for (const Digit& digit : digits) count = times(count, digit.extent);
  return count;
}

Expr count_along(const Digits& digits, int axis) { return extent_in(digits, axis, one); }

Expr coordinate_of(const Digits& digits, const Expr& number, int axis) {
  Expr coordinate = zero;
  Expr faster = one;
  for (const Digit& digit : digits) {
    if (digit.axis == axis) {
      const Expr rest = over(number, faster);
      const Expr value = &digit == &digits.back() ? rest : rest % digit.extent;
      coordinate = plus(coordinate, times(value, digit.stride));
    }
    faster = times(faster, digit.extent);
  }
  return coordinate;
}

Expr number_of(const Digits& digits, const std::vector<Expr>& coordinates) {
  Expr number = zero;
  Expr faster = one;
  for (auto digit = digits.begin(); digit != digits.end(); ++digit) {
    if (digit->axis != no_axis) {
      const Expr rest = over(coordinates[digit->axis], digit->stride);
      const bool is_slowest = count_along({digit + 1, digits.end()}, digit->axis) == one;
      number = plus(number, times(is_slowest ? rest : rest % digit->extent, faster));
    }
    faster = times(faster, digit->extent);
  }
  return number;
}

}  // namespace heddle::ir
