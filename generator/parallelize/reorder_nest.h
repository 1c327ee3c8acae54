// Finds another order for a nest whose written one leaves too many serial steps: a wavefront, a
// factorisation by columns, the quarters around a pivot, or one statement's loops before the
// next's.
//
// Statements are tried as fine as variables allow, then as whole loops that update fixed cells,
// then split where a store meets the row or column that it reads. The first that needs at most one
// loop of steps is taken. The CPU never reorders, since the written order is kinder to its caches.
#pragma once

#include <functional>
#include <optional>

#include "generator/parallelize/guards/launch_guard.h"
#include "generator/parallelize/nests/placement.h"

namespace heddle {

// The code of the remark at the outermost loop of a nest that is reordered.
inline constexpr const char* reordered_code = "reordered";

// Places a block as it is written, where no arrays overlap.
using PlaceApart = std::function<std::optional<Placement>(const ir::Block&)>;

// Behind a guard of its own. Nothing unless that beats `as_written`, which may be nothing too.
std::optional<Placement> place_reordered(const ir::Stmt& loop,
                                         const std::optional<Placement>& as_written,
                                         const PlaceApart& place_apart, ScheduleContext& context);

}  // namespace heddle
