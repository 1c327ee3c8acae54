#include "generator/frontend/operations.h"

#include <cmath>
#include <cstdint>

namespace heddle::frontend {
namespace {

// Up to here, every integer is a float.
constexpr int64_t exact_in_float = int64_t{1} << 24;

bool is_product(const ir::Binary* binary) {
  return binary != nullptr && binary->op == ir::BinaryOp::Mul;
}

}  // namespace

ir::Expr convert(const ir::Type& type, const ir::Expr& value) {
  if (type.is_bool()) return truth_of(value);
  if (const auto number = ir::constant_value(value)) {
    if (type.is_integer() || (*number >= 0 && *number <= exact_in_float)) {
      return ir::constant(type, *number);
    }
  }
  return ir::cast(type, value);
}

ir::Expr truth_of(const ir::Expr& value) {
  if (value.type().is_bool()) return value;
  if (const auto number = ir::constant_value(value)) return ir::constant(ir::bool_type, *number);
  if (value.type().is_pointer()) return ir::cast(ir::bool_type, value);
  const auto* cast = value.as<ir::Cast>();
  if (cast != nullptr && cast->operand.type().is_bool()) return cast->operand;
  return arithmetic(ir::BinaryOp::NotEqual, value, ir::constant(ir::int_type, 0));
}

ir::Expr promote(const ir::Expr& value) {
  const bool is_narrow = value.type().element_bytes() < ir::int_type.element_bytes();
  return is_narrow ? convert(ir::int_type, value) : value;
}

ir::Expr negate(const ir::Expr& value) {
  if (const auto number = ir::constant_value(value)) {
    return ir::constant(value.type(), static_cast<int64_t>(-static_cast<uint64_t>(*number)));
  }
  const auto* real = value.as<ir::FloatConst>();
  if (real != nullptr && !std::isnan(real->value)) {
    return ir::float_constant(value.type(), -real->value);
  }
  return ir::unary(ir::UnaryOp::Negate, value);
}

ir::Expr logical_not(const ir::Expr& condition) {
  if (const auto number = ir::constant_value(condition)) {
    return ir::constant(ir::bool_type, 1 - *number);
  }
  const auto* unary = condition.as<ir::Unary>();
  if (unary != nullptr && unary->op == ir::UnaryOp::Not) return unary->operand;
  return ir::unary(ir::UnaryOp::Not, condition);
}

ir::Expr arithmetic(ir::BinaryOp op, const ir::Expr& left, const ir::Expr& right) {
  const ir::Expr promoted = promote(left);
  const bool is_shift = op == ir::BinaryOp::ShiftLeft || op == ir::BinaryOp::ShiftRight;
  return ir::binary(op, promoted, is_shift ? promote(right) : convert(promoted.type(), right));
}

ir::Expr combine_offsets(ir::BinaryOp op, const ir::Expr& left, const ir::Expr& right) {
  if (ir::constant_value(right) == 0) return left;
  if (ir::constant_value(left) == 0) return op == ir::BinaryOp::Add ? right : negate(right);
  const auto* first = left.as<ir::Binary>();
  const auto* second = right.as<ir::Binary>();
  if (is_product(first) && is_product(second) && first->right == second->right) {
    return combine_offsets(op, first->left, second->left) * first->right;
  }
  return ir::binary(op, left, right);
}

}  // namespace heddle::frontend
