#pragma once

#include <cstdint>
#include <optional>

#include "ir/stmt.h"

namespace heddle::ir {

// Folds integer constants and identities, and drops conversions that change nothing. Float
// arithmetic is left as it is.
Expr simplify(const Expr& expr);

// Also removes decided branches, empty loops, and variables and arrays that nothing reads.
Block simplify(const Block& block);

// The value of an integer expression made of constants, named ones included.
std::optional<int64_t> evaluate(const Expr& expr);

}  // namespace heddle::ir
