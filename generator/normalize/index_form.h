#pragma once

#include "ir/expr.h"

namespace heddle {

// Equals Cast(index_type, expr), with the conversion moved as far towards the leaves as it can go.
ir::Expr as_index(const ir::Expr& expr);

// The same for an operand whose sign or size matters, so that no u64 arithmetic may be opened.
// Null for a u64 that may be 2^63 or more.
ir::Expr as_ordered_index(const ir::Expr& expr);

}  // namespace heddle
