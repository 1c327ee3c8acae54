// Local arrays that hold a tile of results or of operands.
#pragma once

#include <optional>

#include "generator/normalize/restore/point_loops.h"
#include "ir/names.h"

namespace heddle {

// The body of the tiles for just one point, whose loops `body` has lost already. Each local array
// that the points step through keeps one point's cells, or becomes a variable where that is one.
// Nothing if two points may share a cell that is written.
std::optional<ir::Block> with_own_cells(const ir::Block& body, const Tiling& tiling,
                                        ir::Names& names);

// Where one loop nest fills a local array with cells of an array that `code` does not write, its
// readers read those cells instead.
//
//   for i, k: t[k][i] = a[ii + i][kk + k]
//   for i, j, k: c[..] += t[k][i] * ..       =>      for i, j, k: c[..] += a[ii + i][kk + k] * ..
ir::Block without_packing(const ir::Block& code, const IndexFacts& facts);

}  // namespace heddle
