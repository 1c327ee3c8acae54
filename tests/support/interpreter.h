// Runs a serial function, as an oracle for passes that must not change what it computes.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "ir/program.h"

namespace heddle {

// Each cell as an integer and as the bits of a double. The one that its type does not use is 0.
using Cells = std::vector<std::pair<int64_t, uint64_t>>;

// Integer parameters take `arguments` in order. Each pointer gets 64 cells of small numbers, and
// points 16 cells in. Returns all of these cells afterwards, or nothing if the run was too long or
// undefined: an overflow, a cell out of bounds, a value never written, an exact cast that is not.
std::optional<std::vector<Cells>> interpret(const ir::Function& function,
                                            const std::vector<int64_t>& arguments);

}  // namespace heddle
