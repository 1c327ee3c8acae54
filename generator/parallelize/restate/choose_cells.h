// Moves the choice of a pointer, which each iteration makes, to its loads and stores.
//
//   for i: p = c ? a : b; p[i] = 0    =>    for i: if c: a[i] = 0 else: b[i] = 0
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> choose_cells(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
