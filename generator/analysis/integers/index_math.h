// Values of index_type that many passes build.
#pragma once

#include <cstdint>

#include "ir/expr.h"
#include "ir/intrinsics.h"

namespace heddle {

inline ir::Expr index_constant(int64_t value) { return ir::constant(ir::index_type, value); }

inline ir::Expr at_least(const ir::Expr& value, int64_t least) {
  return ir::binary(ir::BinaryOp::GreaterEqual, value, index_constant(least));
}

// extent / tile, rounded up.
inline ir::Expr tiles_in(const ir::Expr& extent, const ir::Expr& tile) {
  return ir::call(ir::index_type, ir::Intrinsic::TilesIn, {extent, tile});
}

// A conversion from index_type that is known to keep the value.
//
// Counters are widened before subscripts are, and a plain Cast would forget in between that the
// wide counter fits the user's type. widen_subscripts uses that fact, and leaves plain casts.
inline ir::Expr exact_cast(const ir::Type& type, const ir::Expr& value) {
  return type == ir::index_type ? value : ir::call(type, ir::Intrinsic::ExactCast, {value});
}

// Null for any other expression.
inline const ir::Expr* exact_operand(const ir::Expr& expr) {
  const auto* call = as_call(expr, ir::Intrinsic::ExactCast);
  return call ? call->arguments.data() : nullptr;
}

}  // namespace heddle
