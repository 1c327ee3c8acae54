// Runs a nest that was tiled or unrolled by hand as its plain form would run.
//
// The plain form (normalize/restore_loops.h) makes its accesses in another order. It is right where
// the loops that were moved carry no dependence, so the guard tests what that takes, and its other
// branch is the nest as written.
#pragma once

#include <optional>

#include "generator/parallelize/guards/launch_guard.h"
#include "generator/parallelize/nests/placement.h"

namespace heddle {

// Nothing if the ForLoop `loop` is plain, or its plain form is not shown right and parallel.
std::optional<Placement> place_untiled(const ir::Stmt& loop, ScheduleContext& context);

}  // namespace heddle
