#include "generator/normalize/index_form.h"

#include <cstdint>
#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/ranges.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

// Whether only the result modulo 2^64 is of interest. A hash overflows on purpose, and would do so
// in signed arithmetic if it were opened under a division or a mask.
enum class Use : uint8_t { Modular, Ordered };

bool is_wide(const Type& type) { return type.element_bytes() == index_type.element_bytes(); }

bool fits_index(const Expr& expr) {
  return exact_operand(expr) || range_of(index_type).contains(Ranges().of(expr));
}

bool opens_sums(const Type& type, Use use) {
  return type.is_signed() || (is_wide(type) && use == Use::Modular);
}

// max(a, b) - b is how a trip count gets a small result from u64 values of any size.
bool is_unsigned_distance(const Binary& it) {
  return it.op == BinaryOp::Sub && as_binary(it.left, BinaryOp::Max) && !fits_index(it.left);
}

// (x << 8) >> 8 drops bits on purpose, as C++20 and the compilers of C allow.
bool extends_sign(const Binary& it) {
  return it.op == BinaryOp::ShiftRight && as_binary(it.left, BinaryOp::ShiftLeft);
}

Expr widen(const Expr& expr, Use use);

Expr widen_binary(const Binary& it, Use use) {
  const Type& type = it.left.type();
  if (is_unsigned_distance(it) || extends_sign(it)) return {};
  switch (it.op) {
    case BinaryOp::Add:
    case BinaryOp::Sub:
    case BinaryOp::Mul:
      return opens_sums(type, use) ? binary(it.op, widen(it.left, use), widen(it.right, use))
                                   : Expr();
    case BinaryOp::ShiftLeft: {
      const int64_t bits = evaluate(it.right).value_or(-1);
      const bool is_product = bits >= 0 && bits < (type.element_bytes() * 8) - 1;
      return is_product && opens_sums(type, use) ? widen(it.left, use) * (int64_t{1} << bits)
                                                 : Expr();
    }
    default: {
      const bool keeps_values =
          type.is_signed() || (is_wide(type) && fits_index(it.left) && fits_index(it.right));
      return keeps_values
                 ? binary(it.op, widen(it.left, Use::Ordered), widen(it.right, Use::Ordered))
                 : Expr();
    }
  }
}

// C has no minimum or maximum of integers, so programs spell them `a < b ? a : b`.
Expr widen_select(const Select& it, Use use) {
  const Expr if_true = simplify(widen(it.if_true, use));
  const Expr if_false = simplify(widen(it.if_false, use));
  const auto* test = it.condition.as<Binary>();
  if (test && is_ordering(test->op) && test->left.type().is_integer()) {
    Expr small = as_ordered_index(test->left);
    Expr large = as_ordered_index(test->right);
    if (test->op >= BinaryOp::Greater) std::swap(small, large);
    if (if_true == small && if_false == large) return minimum(if_true, if_false);
    if (if_true == large && if_false == small) return maximum(if_true, if_false);
  }
  return select(it.condition, if_true, if_false);
}

// Null where the node is a leaf.
Expr widen_operands(const Expr& expr, Use use) {
  const Type& type = expr.type();
  if (!type.is_integer()) return {};
  if (const Expr* operand = exact_operand(expr)) return widen(*operand, use);
  if (const auto* it = expr.as<Binary>()) return widen_binary(*it, use);
  if (const auto* it = expr.as<Unary>(); it && opens_sums(type, use)) {
    return unary(it->op, widen(it->operand, use));
  }
  if (const auto* it = expr.as<Select>()) return widen_select(*it, use);
  if (const auto* it = expr.as<Cast>()) {
    const Type& from = it->operand.type();
    const bool keeps_bits = holds_all_values(type, from) || (from.is_integer() && is_wide(type));
    if (keeps_bits) return widen(it->operand, use);
  }
  return {};
}

Expr widen(const Expr& expr, Use use) {
  const Expr opened = widen_operands(expr, use);
  return opened ? opened : cast(index_type, expr);
}

}  // namespace

Expr as_index(const Expr& expr) { return simplify(widen(expr, Use::Modular)); }

Expr as_ordered_index(const Expr& expr) {
  return fits_index(expr) ? simplify(widen(expr, Use::Ordered)) : Expr();
}

}  // namespace heddle
