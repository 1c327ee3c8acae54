// Groups the accesses to one array into runs of cells that can move as vectors.
//
//   rgb[3p], rgb[3p + 1], rgb[3p + 2]    stride 3, 3 fields
//   x[i - 1], x[i + 1]                   stride 1, 3 fields
//   x[n - i]                             stride -1, 1 field
//
// All streams are loaded before the body runs, and stored after it, in order. A stream is loaded
// only if every iteration touches its first and last field, so all between lies inside the array.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/accesses.h"
#include "generator/analysis/nest.h"
#include "ir/plan.h"

namespace heddle {

// Which of the stream's fields a cell is, if it is one.
std::optional<int> field_of(const ir::Stream& stream, const ir::Var& array,
                            const Polynomial& index);

// `accesses` are all those of the nest to one array.
std::vector<ir::Stream> streams_of(const std::vector<Access>& accesses, const Nest& nest);

}  // namespace heddle
