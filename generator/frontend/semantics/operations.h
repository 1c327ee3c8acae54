// C's conversions and operators, on values that are already IR.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/stmt.h"

namespace heddle::frontend {

std::optional<ir::Scalar> integer_scalar(uint64_t bits, bool is_signed);

// Converts between scalars, or from a pointer to bool.
ir::Expr convert(const ir::Type& type, const ir::Expr& value);

// The value as a condition.
ir::Expr truth_of(const ir::Expr& value);

// Widens what is narrower than int.
ir::Expr promote(const ir::Expr& value);

ir::Expr negate(const ir::Expr& value);
ir::Expr logical_not(const ir::Expr& condition);

// Promotes both operands, and gives the right one the left one's type unless `op` is a shift.
ir::Expr arithmetic(ir::BinaryOp op, const ir::Expr& left, const ir::Expr& right);

// Adds or subtracts offsets in cells. Rows stay factored: i*m*k + j*k gives (i*m + j)*k.
ir::Expr combine_offsets(ir::BinaryOp op, const ir::Expr& left, const ir::Expr& right);

// An offset times a constant, which joins the constants that the offset already has.
ir::Expr scaled(const ir::Expr& offset, int64_t factor);

// The quotient, of index_type, if the form of `amount` shows that there is no remainder.
std::optional<ir::Expr> exactly_divided(const ir::Expr& amount, int64_t divisor);

// The value of a cell whose every byte is `byte`, unless that is a NaN or no value at all.
std::optional<ir::Expr> repeated_byte(const ir::Type& type, uint8_t byte);

// Between a float of 16 bits as it is stored and the float that C computes in.
ir::Expr from_half(const ir::Expr& half);
ir::Expr to_half(ir::Scalar half, const ir::Expr& value);

bool is_null(const ir::Expr& pointer);

// Whether `pointer` is the address of a variable or an object, which no variable can hold.
bool points_to_object(const ir::Expr& pointer);

// Whether all that the statement may do is fail.
bool is_check(const ir::Stmt& stmt);

struct CheckedValue {
  ir::Block checks;
  ir::Expr value;
};

// What `value` is after `body`, if that only names and checks values. It can then bound a loop.
std::optional<CheckedValue> as_expression(const ir::Block& body, const ir::Expr& value);

}  // namespace heddle::frontend
