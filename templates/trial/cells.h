// Scalars of any type, at any address.
#pragma once

#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <limits>
#include <string>

#include "request.h"
#include "subject.h"

namespace heddle_trial {

__attribute__((format(printf, 1, 2))) inline std::string formatted(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char* text = nullptr;
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) throw std::bad_alloc();
  std::string result(text, length);
  std::free(text);
  return result;
}

inline bool is_float(Scalar scalar) { return scalar >= Scalar::F32; }

// Calls `use` with a zero of the type that stores the scalar.
template <typename Use>
auto with_type(Scalar scalar, const Use& use) {
  switch (scalar) {
    case Scalar::Bool:
    case Scalar::U8: return use(uint8_t{});
    case Scalar::I8: return use(int8_t{});
    case Scalar::I16: return use(int16_t{});
    case Scalar::F16:
    case Scalar::BF16:
    case Scalar::U16: return use(uint16_t{});
    case Scalar::I32: return use(int32_t{});
    case Scalar::U32: return use(uint32_t{});
    case Scalar::I64: return use(int64_t{});
    case Scalar::U64: return use(uint64_t{});
    case Scalar::F32: return use(float{});
    case Scalar::F64: break;
  }
  return use(double{});
}

inline int bytes_of(Scalar scalar) {
  return with_type(scalar, [](auto zero) { return static_cast<int>(sizeof zero); });
}

inline Number least_of(Scalar scalar) {
  return with_type(
      scalar, [](auto zero) -> Number { return std::numeric_limits<decltype(zero)>::lowest(); });
}

inline Number greatest_of(Scalar scalar) {
  if (scalar == Scalar::Bool) return 1;
  return with_type(scalar,
                   [](auto zero) -> Number { return std::numeric_limits<decltype(zero)>::max(); });
}

inline double epsilon_of(Scalar scalar) {
  if (scalar == Scalar::BF16) return 0x1p-7;
  return scalar == Scalar::F16 ? 0x1p-10 : scalar == Scalar::F32 ? 0x1p-23 : 0x1p-52;
}

inline double from_half(unsigned bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const unsigned fraction = bits & 1023;
  const double finite = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  const double size = exponent < 31 ? finite : fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

// Rounds towards zero, and has no subnormals: it only makes inputs.
inline uint16_t to_half(double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return 0x7e00;
  if (std::fabs(value) >= 65536) return sign | 0x7c00;
  if (std::fabs(value) < 0x1p-14) return sign;
  int exponent = 0;
  const int digits = static_cast<int>(2048 * std::frexp(std::fabs(value), &exponent));
  return sign | (exponent + 14) << 10 | (digits - 1024);
}

inline Number load(Scalar scalar, const void* cell) {
  if (scalar == Scalar::BF16) {
    const uint32_t word = static_cast<uint32_t>(load(Scalar::U16, cell)) << 16;
    return load(Scalar::F32, &word);
  }
  const Number stored = with_type(scalar, [&](auto value) -> Number {
    std::memcpy(&value, cell, sizeof value);
    return value;
  });
  return scalar == Scalar::F16 ? from_half(static_cast<unsigned>(stored)) : stored;
}

// An integer wraps.
template <typename Value>
void store(Scalar scalar, void* cell, Value value) {
  if (scalar == Scalar::BF16) {
    uint32_t word = 0;
    store(Scalar::F32, &word, value);
    return store(Scalar::U16, cell, word >> 16);
  }
  with_type(scalar, [&](auto stored) {
    stored = scalar == Scalar::F16 ? to_half(static_cast<double>(value))
                                   : static_cast<decltype(stored)>(value);
    std::memcpy(cell, &stored, sizeof stored);
  });
}

// With the digits that tell it from its neighbours.
inline std::string text_of(Scalar scalar, Number value) {
  return formatted("%.*Lg", scalar == Scalar::F64 ? 17 : is_float(scalar) ? 9 : 20, value);
}

inline uint64_t scrambled(uint64_t bits) {
  bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15 + 1;
  bits = (bits ^ bits >> 29) * 0xd6e8feb86659fd93;
  return bits ^ bits >> 32;
}

// The same on every machine, so that a case can be repeated by its number.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(scrambled(seed)) {}

  uint64_t next() { return scrambled(state_ += 0x632be59bd9b4e019); }
  int64_t below(int64_t end) { return static_cast<int64_t>(next() % end); }
  bool one_in(int64_t count) { return below(count) == 0; }

  template <typename Items>
  auto one_of(const Items& items) {
    return *(items.begin() + below(items.end() - items.begin()));
  }

 private:
  uint64_t state_;
};

// In [0, 1).
inline double fraction_of(uint64_t bits) {
  return static_cast<double>(static_cast<int64_t>(bits >> 11)) * 0x1p-53;
}

// Byte offsets from an array's pointer.
struct Span {
  int64_t begin = 0;
  int64_t end = 0;

  bool empty() const { return begin >= end; }
  int64_t bytes() const { return empty() ? 0 : end - begin; }
  Span within(const Span& other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  bool holds(const Span& other) const { return other.within(*this).bytes() == other.bytes(); }

  void widen(const Span& other) {
    if (other.empty()) return;
    *this = empty() ? other : Span{std::min(begin, other.begin), std::max(end, other.end)};
  }
};

inline int64_t rounded_down(int64_t value, int64_t unit) {
  return value - (value % unit + unit) % unit;
}
inline int64_t rounded_up(int64_t value, int64_t unit) { return -rounded_down(-value, unit); }

// Calls `visit(field, offset)` for each scalar of the whole elements in `span`.
template <typename Visit>
void for_each_cell(const Parameter& array, const Span& span, const Visit& visit) {
  for (int64_t element = span.begin; element < span.end; element += array.element_bytes) {
    for (const Field& field : array.fields) {
      for (int64_t at = 0; at < field.count; ++at) {
        visit(field, element + field.offset + (at == 0 ? 0 : at * bytes_of(field.scalar)));
      }
    }
  }
}

}  // namespace heddle_trial
