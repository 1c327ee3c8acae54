// The typing rules of single expressions, which the verifier applies to every node.
#pragma once

#include <vector>

#include "ir/expr.h"

namespace heddle::ir {

// The types are equal, or `to` is the read-only form of the pointer `from`.
bool is_assignable(const Type& to, const Type& from);

// Whether the node's own type and those of its operands agree. Operands are not looked into.
bool is_well_typed(const Expr& expr);

}  // namespace heddle::ir
