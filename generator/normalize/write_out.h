#pragma once

#include <optional>

#include "ir/names.h"
#include "ir/stmt.h"

namespace heddle {

// The loop's iterations, one after another. Nothing unless it is short, has constant bounds, and
// runs to its end.
std::optional<ir::Block> written_out(const ir::ForLoop& loop, ir::Names& names);

}  // namespace heddle
