// Gives each iteration of a nest's outer loops its own copy of the scratch arrays that they reuse,
// as a line solver does. See nests/expand_temporaries.h.
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> privatize_arrays(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
