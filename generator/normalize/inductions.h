#pragma once

#include "ir/program.h"

namespace heddle {

// Where every iteration of a ForLoop adds the same amount to an integer, each one starts from a
// copy worked out from the counter, and the total is added after the loop.
ir::Function close_inductions(ir::Function function);

}  // namespace heddle
