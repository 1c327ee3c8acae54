// Finds a sweep that loads the same cells for every row, and has few or none of a row's own.
//
//   parallel r: for j: sum += f(r, x[j])                                    all pairs
//   parallel r: for c: sum += bytes[r][c] * x[c]                            narrow cells
//   parallel r: for b: sum += scale[r][b] * (sum over i: w[r][b][i] * x[b][i])   blocks
//
// Loading the shared cells anew for each row would be most of such a kernel's traffic.
#pragma once

#include <optional>

#include "generator/analysis/nest.h"
#include "ir/names.h"

namespace heddle {

struct SharedOperands {
  // The nest's body, with that one sweep atop it. Nothing is stored until the sweep has ended, and
  // the launcher knows the bounds of all its loops.
  ir::Block body;
  bool has_own_cells = false;
};

std::optional<SharedOperands> find_shared_operands(const Nest& nest, bool strict_fp,
                                                   ir::Names& names);

}  // namespace heddle
