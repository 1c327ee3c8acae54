#pragma once

#include "ir/program.h"

namespace heddle {

// Keeps two assignments in one variable only if some read can see both. The parts of a variable
// are declared where it was, without a value; a parameter is copied where it would be assigned.
// Unreachable statements are dropped. Names must be unique, and stay so.
ir::Function split_live_ranges(ir::Function function);

}  // namespace heddle
