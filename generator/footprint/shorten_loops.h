// Runs only the first and last iteration of a loop whose reports reach their extremes there.
//
//   for i in [b, e): read x[2 * i]    =>    if b < e: for i in {b, e - 1}: read x[2 * i]
//
// That holds if the loop carries no variable, all its iterations take the same path, and each
// subscript is monotonic in the counter.
#pragma once

#include "ir/names.h"
#include "ir/stmt.h"

namespace heddle::footprint {

// Takes the result of slice(). The loops that remain are serial.
ir::Block shorten_loops(const ir::Block& sliced, ir::Names& names);

}  // namespace heddle::footprint
