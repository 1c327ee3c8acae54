// C's conversions and operators, on values that are already IR.
#pragma once

#include "ir/expr.h"

namespace heddle::frontend {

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

}  // namespace heddle::frontend
