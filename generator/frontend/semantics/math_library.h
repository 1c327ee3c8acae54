// The functions of <math.h> and <stdlib.h> that mean the same on the device.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ir/expr.h"

namespace heddle::frontend {

// `name` is the library's own, with no "std::" or "__builtin_".
bool is_math_function(std::string_view name);

// sincos, frexp and modf.
bool has_two_results(std::string_view name);

bool may_set_errno(std::string_view name);

// The types of the arguments choose among C++'s overloads. Gives nothing if they fit none.
std::optional<ir::Expr> math_call(std::string_view name, const std::vector<ir::Expr>& arguments);

}  // namespace heddle::frontend
