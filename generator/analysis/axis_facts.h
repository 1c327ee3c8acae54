// How each access moves through memory along each loop. The rewrites read this, and none works it
// out again.
#pragma once

#include <cstdint>
#include <optional>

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

// The cells from one iteration to the next, where that is a constant.
std::optional<int64_t> stride_along(const Access& access, const ir::Var& counter);

// Whether each step of `outer` takes the access to where one more step of `inner` would.
bool runs_on(const Access& access, const ir::ForLoop& outer, const ir::ForLoop& inner);

// Whether two of the nest's loops walk every array as one long loop would, and nothing else tells
// their iterations apart.
bool run_as_one(const Nest& nest, size_t outer, size_t inner);

// The same, of the two innermost.
bool runs_on_from_row_to_row(const Nest& nest);

}  // namespace heddle
