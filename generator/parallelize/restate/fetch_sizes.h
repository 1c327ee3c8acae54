// Has the launcher fetch the cells that give a region its bounds and pitches, which are then
// parameters like any other.
//
//   for i < size[0]: for j < size[1]:     =>    rows = fetch(size[0]); cols = fetch(size[1])
//     y[i * size[1] + j] = ..                   for i < rows: for j < cols: y[i * cols + j] = ..
//
// The region does not store to their arrays. A cell is fetched only where the C is sure to load it.
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> fetch_sizes(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
