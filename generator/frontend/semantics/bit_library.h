// The builtins that count and swap bits.
#pragma once

#include <string_view>

#include "ir/expr.h"

namespace heddle::frontend {

// `name` has no "__builtin_".
bool is_bit_function(std::string_view name);

// The result may repeat `word`, which has the type of the function's parameter.
ir::Expr bit_call(std::string_view name, const ir::Expr& word);

}  // namespace heddle::frontend
