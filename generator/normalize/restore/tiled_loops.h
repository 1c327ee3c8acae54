// Two ways to make one loop of a loop over tiles and the loops over their points.
#pragma once

#include <optional>

#include "generator/normalize/restore/point_loops.h"
#include "generator/normalize/restore/restoration.h"

namespace heddle {

// Brings the points out to the tiles. What stood around them is repeated for each point, and a
// local array with cells for each point keeps those of one. The new loop must be parallel.
//
//   for t: local r[8]                              for i
//     for k: for i in tile: r[i - 8t] += ..   =>     for k: r += ..
//     for i in tile: y[i] = r[i - 8t]                y[i] = r
std::optional<ir::ForLoop> with_points_lifted(const Tiling& tiling, const IndexFacts& facts,
                                              Restoration& restoration);

// Takes the tiles in to their one point loop. The loops that they pass must be parallel. A sum that
// each tile resumes from a cell, or adds to it, stays in its variable from tile to tile.
//
//   for t: for j: s = c[j]                         for j: s = c[j]
//     for k in tile: s += ..                  =>     for k: s += ..
//     c[j] = s                                       c[j] = s
std::optional<ir::Block> with_tiles_sunk(const Tiling& tiling, const IndexFacts& facts,
                                         Restoration& restoration);

}  // namespace heddle
