// Runs a serial function, as an oracle for passes that must not change what it computes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/program.h"

namespace heddle {

using Cells = std::vector<double>;

// Integer parameters take `arguments` in order. Each pointer gets 64 cells of small numbers, and
// points 16 cells in. Returns all of these cells afterwards, or nothing if the run was too long or
// undefined: an overflow, a cell out of bounds, a value never written, an exact cast that is not.
std::optional<std::vector<Cells>> interpret(const ir::Function& function,
                                            const std::vector<int64_t>& arguments);

}  // namespace heddle
