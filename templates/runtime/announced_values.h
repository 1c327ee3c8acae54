// The values of an announcement's script: integers of which at least the bounds are known.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

namespace heddle_host {

struct Bounds {
  int64_t low = INT64_MIN, high = INT64_MAX;

  static Bounds of(int64_t value) { return {value, value}; }
  static Bounds of_truth(bool is_sure, bool is_possible) { return {is_sure, is_possible}; }

  bool is_exact() const { return low == high; }
  bool is_known() const { return low != INT64_MIN || high != INT64_MAX; }
  bool may_be_zero() const { return low <= 0 && high >= 0; }
  bool is_zero() const { return low == 0 && high == 0; }
};

__extension__ using Wide = __int128;

// For an operation that is monotonic in each operand. One value wraps, as unsigned ones do in C.
template <typename Operation>
Bounds at_corners(const Bounds& a, const Bounds& b, const Operation& operation) {
  if (!a.is_known() || !b.is_known()) return {};
  const auto [low, high] = std::minmax<Wide>({operation(a.low, b.low), operation(a.low, b.high),
                                              operation(a.high, b.low), operation(a.high, b.high)});
  if (low != high && (low < INT64_MIN || high > INT64_MAX)) return {};
  return {static_cast<int64_t>(low), static_cast<int64_t>(high)};
}

inline Bounds either(const Bounds& a, const Bounds& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

// To an integer of so many bytes, which are negated if it is signed.
inline Bounds converted(const Bounds& value, int64_t width) {
  if (width == 8) return value.low >= 0 ? value : Bounds{};
  const int64_t values = int64_t{1} << (8 * (width < 0 ? -width : width));
  const int64_t least = width < 0 ? -values / 2 : 0;
  if (value.low >= least && value.high < least + values) return value;
  if (!value.is_exact()) return {least, least + values - 1};
  return Bounds::of(least + static_cast<int64_t>((Wide{value.low} - least) & (values - 1)));
}

inline Bounds remainder_of(const Bounds& a, const Bounds& b) {
  if (b.low <= 0) return {};
  if (a.is_exact() && b.is_exact()) return Bounds::of(a.low % b.low);
  return {a.low >= 0 ? 0 : 1 - b.high, a.low >= 0 ? std::min(a.high, b.high - 1) : b.high - 1};
}

inline Bounds combined(char operation, const Bounds& a, const Bounds& b) {
  const bool is_exact = a.is_exact() && b.is_exact();
  const bool is_shift = b.low >= 0 && b.high < 63;
  switch (operation) {
    case '+': return at_corners(a, b, [](Wide x, Wide y) { return x + y; });
    case '-': return at_corners(a, b, [](Wide x, Wide y) { return x - y; });
    case '*': return at_corners(a, b, [](Wide x, Wide y) { return x * y; });
    case '/':
      return b.may_be_zero() ? Bounds{} : at_corners(a, b, [](Wide x, Wide y) { return x / y; });
    case '%': return remainder_of(a, b);
    case '{':
      return is_shift ? at_corners(a, b, [](Wide x, Wide y) { return x * (Wide{1} << y); })
                      : Bounds{};
    case '}': return is_shift ? at_corners(a, b, [](Wide x, Wide y) { return x >> y; }) : Bounds{};
    case '&':
      return is_exact ? Bounds::of(a.low & b.low) : b.low >= 0 ? Bounds{0, b.high} : Bounds{};
    case '|': return is_exact ? Bounds::of(a.low | b.low) : Bounds{};
    case '^': return is_exact ? Bounds::of(a.low ^ b.low) : Bounds{};
    case '<': return Bounds::of_truth(a.high < b.low, a.low < b.high);
    case '=':
      return Bounds::of_truth(is_exact && a.low == b.low, a.low <= b.high && b.low <= a.high);
    case '.': return either(a, b);
    default: return {};
  }
}

}  // namespace heddle_host
