#pragma once

#include "ir/stmt.h"

namespace heddle {

// Whether every read in `block` of the variable or local array that `declaration` leaves undefined
// is sure to see what the same run of the block wrote. Names must be unique.
bool writes_before_reading(const ir::Block& block, const ir::Stmt& declaration);

}  // namespace heddle
