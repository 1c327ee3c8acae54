// Reports each cell at the first point where it is sure to be touched, and there only. That frees
// most reports from conditions on data, which the host would otherwise have to peek at.
//
//   read a[i]; if a[i] < 0: write a[i]    =>    read a[i]; write a[i]
#pragma once

#include <cstdint>

#include "ir/stmt.h"

namespace heddle::footprint {

enum class Writes : uint8_t {
  Exact,
  Widened,  // A write that may not happen is reported wherever its cell is sure to be read.
};

ir::Block merge_reports(const ir::Block& body, Writes writes);

}  // namespace heddle::footprint
