// Runs a nest in whose rows data decides the bounds of loops, or the places of stores.
//
// Such a loop cannot be counted while its stores might change its bound, but behind the guard they
// cannot. And where it stores along its row, a kernel first tests that the rows stay apart (see
// guards/confine_rows.h and analysis/data_rows.h). The launcher enqueues both outcomes, and so
// never waits.
#pragma once

#include <optional>

#include "generator/parallelize/guards/launch_guard.h"
#include "generator/parallelize/nests/placement.h"

namespace heddle {

// Nothing if the ForLoop `loop` gains by neither.
std::optional<Placement> place_data_rows(const ir::Stmt& loop, ScheduleContext& context);

}  // namespace heddle
