// A conversion from index_type that is known to keep the value.
//
// Counters are widened before subscripts are, and a plain Cast would forget in between that the
// wide counter fits the user's type. widen_subscripts uses that fact, and leaves plain casts.
#pragma once

#include <string_view>

#include "ir/expr.h"

namespace heddle {

inline constexpr std::string_view exact_cast_callee = "heddle::exact";

inline ir::Expr exact_cast(const ir::Type& type, const ir::Expr& value) {
  return type == ir::index_type ? value : ir::call(type, std::string(exact_cast_callee), {value});
}

// Null for any other expression.
inline const ir::Expr* exact_operand(const ir::Expr& expr) {
  const auto* call = expr.as<ir::Call>();
  return call && call->callee == exact_cast_callee ? call->arguments.data() : nullptr;
}

}  // namespace heddle
