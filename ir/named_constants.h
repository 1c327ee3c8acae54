// The named constants that code uses, each once, in the order in which they appear.
#pragma once

#include <vector>

#include "ir/stmt.h"

namespace heddle::ir {

std::vector<Expr> constants_in(const Block& block);

// Leaves out those that stand only in an inner scope. The tests of an else-if chain are in none.
std::vector<Expr> own_constants_in(const Block& block);

}  // namespace heddle::ir
