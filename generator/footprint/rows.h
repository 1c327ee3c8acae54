// Footprints of functions that follow tables of pointers.
#pragma once

#include <optional>

#include "ir/names.h"

namespace heddle::footprint {

bool follows_rows(const ir::Block& body);

// Has the runtime give each row's start, so that it knows which row a report is about.
ir::Block with_rows_peeked(const ir::Block& peeking, const ir::Var& region);

// Turns a footprint into launcher code that declares `verdict`: whether all rows are apart from one
// another and from the arrays, wherever one of the two is written. Nothing if it needs cells that
// only kernels have.
std::optional<ir::Block> survey_of(const ir::Function& footprint, const ir::Var& verdict,
                                   ir::Names& names);

// The same survey, in the role of the CPU's written_spans().
std::optional<ir::Function> surveyed_writes(const ir::Function& footprint);

}  // namespace heddle::footprint
