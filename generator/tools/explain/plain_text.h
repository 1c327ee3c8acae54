#pragma once

#include <string>

#include "ir/expr.h"

namespace heddle::explain {

// An expression for people, on one line: C, less the conversions that keep a value.
std::string plain_text(const ir::Expr& expr);

}  // namespace heddle::explain
