// Which cells a body touches whichever way its conditions go. Such a cell is known to exist.
#pragma once

#include "generator/analysis/accesses.h"

namespace heddle {

// Whether every path through `body` loads or stores the cell of `access`.
bool always_touches(const ir::Block& body, const Access& access);

// Whether every path through `body` stores it.
bool always_stores(const ir::Block& body, const Access& access);

}  // namespace heddle
