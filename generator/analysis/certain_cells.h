// Which cells a body touches whichever way its conditions go. Such a cell is known to exist.
#pragma once

#include <vector>

#include "generator/analysis/accesses.h"

namespace heddle {

// Whether every path through `body` loads or stores the cell of `access`.
bool always_touches(const ir::Block& body, const Access& access);

// Whether every path through `body` stores it.
bool always_stores(const ir::Block& body, const Access& access);

// Without the loads under a test whose cells are loaded in any case, as in `a[k] > m ? a[k] : m`.
std::vector<Access> without_repeated_loads(const std::vector<Access>& accesses);

}  // namespace heddle
