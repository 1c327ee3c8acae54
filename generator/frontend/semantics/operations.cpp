#include "generator/frontend/semantics/operations.h"

#include <bit>
#include <cmath>

#include "ir/checks.h"
#include "ir/rewrite.h"

namespace heddle::frontend {
namespace {

using enum ir::BinaryOp;

// Up to here, every integer is a float.
constexpr int64_t exact_in_float = int64_t{1} << 24;

// A count of bytes or cells as an index. No object is large enough for that to change its value.
ir::Expr as_index(const ir::Expr& count) {
  if (count.type().scalar != ir::Scalar::U64) return convert(ir::index_type, count);
  const auto* cast = count.as<ir::Cast>();
  if (cast != nullptr && cast->operand.type().is_integer()) {
    return convert(ir::index_type, cast->operand);
  }
  const auto* binary = as_binary(count, Add, Sub, Mul);
  if (binary == nullptr) return convert(ir::index_type, count);
  return ir::binary(binary->op, as_index(binary->left), as_index(binary->right));
}

// Unlike ir::substitute, this also replaces a pointer where it is subscripted.
ir::Expr with_values(const ir::Expr& expr, const ir::Substitution& values, bool& is_exact) {
  return ir::rewrite_exprs(expr, [&](const ir::Expr& node) -> ir::Expr {
    if (node.as<ir::Var>() != nullptr) return ir::substitute(node, values);
    const auto* load = node.as<ir::Load>();
    const auto* address = node.as<ir::Address>();
    if (load == nullptr && address == nullptr) return node;
    const auto named = values.find((load != nullptr ? load->array : address->array).name);
    if (named == values.end()) return node;
    const std::vector<ir::Expr>& subscripts =
        load != nullptr ? load->subscripts : address->subscripts;
    const auto* moved = named->second.as<ir::Address>();
    const ir::Var* array = moved != nullptr ? &moved->array : named->second.as<ir::Var>();
    if (array == nullptr || subscripts.empty()) {
      is_exact = false;
      return node;
    }
    const ir::Expr cell = moved != nullptr
                              ? combine_offsets(Add, moved->subscripts[0], subscripts[0])
                              : subscripts[0];
    return load != nullptr ? ir::load(*array, {cell}, load->location) : ir::address(*array, {cell});
  });
}

}  // namespace

std::optional<ir::Scalar> integer_scalar(uint64_t bits, bool is_signed) {
  switch (bits) {
    case 8: return is_signed ? ir::Scalar::I8 : ir::Scalar::U8;
    case 16: return is_signed ? ir::Scalar::I16 : ir::Scalar::U16;
    case 32: return is_signed ? ir::Scalar::I32 : ir::Scalar::U32;
    case 64: return is_signed ? ir::Scalar::I64 : ir::Scalar::U64;
    default: return std::nullopt;
  }
}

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
  return arithmetic(NotEqual, value, ir::constant(ir::int_type, 0));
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
  const bool is_shift = op == ShiftLeft || op == ShiftRight;
  return ir::binary(op, promoted, is_shift ? promote(right) : convert(promoted.type(), right));
}

ir::Expr combine_offsets(ir::BinaryOp op, const ir::Expr& left, const ir::Expr& right) {
  if (ir::constant_value(right) == 0) return left;
  if (ir::constant_value(left) == 0) return op == Add ? right : negate(right);
  const auto* first = as_binary(left, Mul);
  const auto* second = as_binary(right, Mul);
  if (first && second && first->right == second->right) {
    return combine_offsets(op, first->left, second->left) * first->right;
  }
  return ir::binary(op, left, right);
}

ir::Expr scaled(const ir::Expr& offset, int64_t factor) {
  if (factor == 1) return offset;
  if (const auto number = ir::constant_value(offset)) {
    return ir::constant(offset.type(),
                        static_cast<int64_t>(static_cast<uint64_t>(*number) * factor));
  }
  if (const auto* product = as_binary(offset, Mul); product && ir::constant_value(product->right))
    return product->left * scaled(product->right, factor);
  const auto* binary = as_binary(offset, Add, Sub);
  if (binary == nullptr) return offset * factor;
  return ir::binary(binary->op, scaled(binary->left, factor), scaled(binary->right, factor));
}

std::optional<ir::Expr> exactly_divided(const ir::Expr& amount, int64_t divisor) {
  if (divisor == 1) return as_index(amount);
  if (const auto number = ir::constant_value(amount)) {
    if (divisor == 0 || *number % divisor != 0) return std::nullopt;
    return ir::constant(ir::index_type, *number / divisor);
  }
  if (const auto* sign = amount.as<ir::Unary>();
      sign != nullptr && sign->op == ir::UnaryOp::Negate) {
    const std::optional<ir::Expr> quotient = exactly_divided(sign->operand, divisor);
    return quotient && amount.type().is_signed() ? std::optional(negate(*quotient)) : std::nullopt;
  }
  if (const auto* cast = amount.as<ir::Cast>()) {
    const bool widens = cast->operand.type().is_signed() && amount.type().element_bytes() == 8;
    return widens ? exactly_divided(cast->operand, divisor) : std::nullopt;
  }
  const auto* binary = as_binary(amount, Add, Sub, Mul);
  if (binary == nullptr) return std::nullopt;
  const std::optional<ir::Expr> left = exactly_divided(binary->left, divisor);
  const std::optional<ir::Expr> right = exactly_divided(binary->right, divisor);
  if (binary->op != Mul) {
    return left && right ? std::optional(ir::binary(binary->op, *left, *right)) : std::nullopt;
  }
  if (!left && !right) return std::nullopt;
  const ir::Expr quotient = right ? *right : *left;
  const ir::Expr other = as_index(right ? binary->left : binary->right);
  const std::optional<int64_t> factor = ir::constant_value(quotient);
  return factor ? scaled(other, *factor) : other * quotient;
}

std::optional<ir::Expr> repeated_byte(const ir::Type& type, uint8_t byte) {
  const uint64_t bits = uint64_t{0x0101010101010101} * byte;
  if (type.is_bool()) return byte <= 1 ? std::optional(ir::constant(type, byte)) : std::nullopt;
  if (type.is_integer()) return ir::constant(type, ir::wrap_to(type, static_cast<int64_t>(bits)));
  const double real = type.scalar == ir::Scalar::F32
                          ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                          : std::bit_cast<double>(bits);
  return std::isnan(real) ? std::nullopt : std::optional(ir::float_constant(type, real));
}

ir::Expr from_half(const ir::Expr& half) { return ir::cast({ir::Scalar::F32}, half); }

ir::Expr to_half(ir::Scalar half, const ir::Expr& value) {
  const auto* widened = value.as<ir::Cast>();
  if (widened != nullptr && widened->operand.type() == ir::Type{half}) return widened->operand;
  // An integer that a float would round is too large for a _Float16 anyway.
  const bool fits_float = half == ir::Scalar::F16 || ir::constant_value(value) == 0;
  const ir::Type real_type{fits_float ? ir::Scalar::F32 : ir::Scalar::F64};
  const ir::Expr real = value.type().is_float() ? value : convert(real_type, value);
  return ir::cast({half}, real);
}

bool is_null(const ir::Expr& pointer) { return pointer.as<ir::IntConst>() != nullptr; }

bool points_to_object(const ir::Expr& pointer) {
  const auto* address = pointer.as<ir::Address>();
  return address != nullptr &&
         (address->subscripts.empty() || address->array.type.form == ir::Form::Record);
}

bool is_check(const ir::Stmt& stmt) {
  const auto* branch = stmt.as<ir::IfThenElse>();
  return branch == nullptr ? ir::is_failure(stmt)
                           : std::ranges::all_of(branch->then_body, is_check) &&
                                 std::ranges::all_of(branch->else_body, is_check);
}

std::optional<CheckedValue> as_expression(const ir::Block& body, const ir::Expr& value) {
  constexpr int most_nodes = 64;  // Each use of a name repeats its value.
  ir::Substitution values;
  bool is_exact = true;
  const auto spelled_out = [&](const ir::Expr& expr) {
    ir::Expr result = with_values(expr, values, is_exact);
    is_exact = is_exact && node_count(result) <= most_nodes;
    return result;
  };
  ir::Block checks;
  for (const ir::Stmt& stmt : body) {
    if (is_check(stmt)) {
      ir::append(checks, ir::rewrite_stmts({stmt}, [&](const ir::Stmt& it) -> ir::Block {
                   return {ir::map_operands(it, spelled_out)};
                 }));
      continue;
    }
    const auto* declare = stmt.as<ir::Declare>();
    if (!is_exact || declare == nullptr || !declare->value) return std::nullopt;
    values[declare->var.name] = spelled_out(declare->value);
  }
  const ir::Expr result = spelled_out(value);
  return is_exact ? std::optional(CheckedValue{checks, result}) : std::nullopt;
}

}  // namespace heddle::frontend
