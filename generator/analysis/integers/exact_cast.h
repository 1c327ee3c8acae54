// A conversion from index_type that is known to keep the value.
//
// Counters are widened before subscripts are, and a plain Cast would forget in between that the
// wide counter fits the user's type. widen_subscripts uses that fact, and leaves plain casts.
#pragma once

#include "ir/intrinsics.h"

namespace heddle {

inline ir::Expr exact_cast(const ir::Type& type, const ir::Expr& value) {
  return type == ir::index_type ? value : ir::call(type, ir::Intrinsic::ExactCast, {value});
}

// Null for any other expression.
inline const ir::Expr* exact_operand(const ir::Expr& expr) {
  const auto* call = as_call(expr, ir::Intrinsic::ExactCast);
  return call ? call->arguments.data() : nullptr;
}

}  // namespace heddle
