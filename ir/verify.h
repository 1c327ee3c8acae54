#pragma once

#include "ir/program.h"

namespace heddle::ir {

// Checks the scopes, types and invariants that expr.h and stmt.h state. Throws InternalError with
// the first fault and the statement that has it.
void verify(const Program& program);

}  // namespace heddle::ir
