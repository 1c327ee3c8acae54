// Where several loops run as one, their counters come back by division; see flatten_loops.h. This
// divides once for each iteration of a tile, and not once for each use.
//
//   for p: for j: x[digit(j) * a + digit(p)]   =>   for j: j_table[j] = digit(j) * a
//                                                   for p: for j: x[j_table[j] + digit(p)]
#pragma once

#include "generator/cpu/loop_shapes.h"

namespace heddle {

// `body` runs once for each tile, and takes digits only of iterations inside it.
ir::Block with_digit_tables(const ir::Block& body, const Tile& tile, ir::Names& names);

}  // namespace heddle
