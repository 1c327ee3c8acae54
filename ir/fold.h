#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "ir/expr.h"

namespace heddle::ir {

// Computes in the width and signedness of Word. Returns nothing where C gives no value.
template <typename Word>
std::optional<int64_t> fold(BinaryOp op, Word a, Word b, int bits) {
  const auto bits_a = static_cast<uint64_t>(a);
  const auto bits_b = static_cast<uint64_t>(b);
  const bool divides =
      b != 0 && (a != std::numeric_limits<Word>::min() || b != static_cast<Word>(-1));
  const bool shifts = std::cmp_less(bits_b, bits);
  switch (op) {
    case BinaryOp::Add: return bits_a + bits_b;
    case BinaryOp::Sub: return bits_a - bits_b;
    case BinaryOp::Mul: return bits_a * bits_b;
    case BinaryOp::Div: return divides ? std::optional<int64_t>(a / b) : std::nullopt;
    case BinaryOp::Mod: return divides ? std::optional<int64_t>(a % b) : std::nullopt;
    case BinaryOp::Min: return std::min(a, b);
    case BinaryOp::Max: return std::max(a, b);
    case BinaryOp::ShiftLeft: return shifts ? std::optional<int64_t>(bits_a << b) : std::nullopt;
    case BinaryOp::ShiftRight: return shifts ? std::optional<int64_t>(a >> b) : std::nullopt;
    case BinaryOp::BitAnd:
    case BinaryOp::And: return bits_a & bits_b;
    case BinaryOp::BitOr:
    case BinaryOp::Or: return bits_a | bits_b;
    case BinaryOp::BitXor: return bits_a ^ bits_b;
    case BinaryOp::Less: return a < b;
    case BinaryOp::LessEqual: return a <= b;
    case BinaryOp::Greater: return a > b;
    case BinaryOp::GreaterEqual: return a >= b;
    case BinaryOp::Equal: return a == b;
    case BinaryOp::NotEqual: return a != b;
  }
  return std::nullopt;
}

}  // namespace heddle::ir
