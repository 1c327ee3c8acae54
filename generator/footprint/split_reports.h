// Keeps one awkward subscript from making the host replay a whole nest: each such report gets a
// copy of the nest, and the shortcut that suits it.
//
//   for i: write y[i]; read x[at[i]]    =>    for i: write y[i];  for i: read x[at[i]]
#pragma once

#include "generator/footprint/index_ranges.h"

namespace heddle::footprint {

struct QuickReports {
  ir::Block code;
  bool are_exact = true;  // Otherwise some are possible, though the host could know better.
};

// Takes the result of slice(), and shortens it.
QuickReports quick_reports(const ir::Block& sliced, Workshop& workshop);

}  // namespace heddle::footprint
