// Frees a footprint of the conditions that the host cannot foresee, by taking both ways.
//
//   if floor && h[i] < 0: write bounces[i]    =>    if floor: may_write bounces[i]
//
// What such a condition decides is reported as possible. The parts of it that the host does know
// still apply. A variable that it sets is unknown afterwards, and an unknown pointer stands for
// every array that it may name.
#pragma once

#include <variant>

#include "generator/footprint/foresight.h"
#include "ir/names.h"

namespace heddle::footprint {

// Takes the result of slice(), and gives a block to slice again. A note instead names an
// unforeseeable value that decides an address or a number of trips.
std::variant<ir::Block, Note> with_possible_cells(const ir::Block& sliced,
                                                  const Foresight& foresight, const ir::Var& region,
                                                  ir::Names& names);

}  // namespace heddle::footprint
