#pragma once

#include "ir/program.h"

namespace heddle {

// Splits live ranges, drops dead ones, and declares the rest as late and as deep as they can be,
// with their first value where they have one. Names come out unique.
ir::Function narrow_scopes(ir::Function function);

}  // namespace heddle
