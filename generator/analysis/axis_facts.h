// How each access moves through memory along each loop. The rewrites read this, and none works it
// out again.
#pragma once

#include <cstdint>

#include "generator/analysis/accesses.h"
#include "generator/analysis/nest.h"

namespace heddle {

enum class Motion : uint8_t {
  Still,       // The same cell in every iteration.
  Contiguous,  // The next cell.
  Reversed,    // The cell before.
  Strided,     // By a step that only parameters decide.
  Irregular,   // Anything else, such as a subscript that depends on data.
};

Motion motion_along(const Access& access, const ir::Var& counter);

// Whether the two innermost loops walk every array as one long loop would, and nothing else in the
// body tells their iterations apart.
bool runs_on_from_row_to_row(const Nest& nest);

}  // namespace heddle
