// Where a region as written leaves a loop on one thread or in the launcher, tries other terms for
// it.
//
//   if the restatement's guard holds: its code, placed anew
//   else:                             the region as written, with whatever is parallel in it
#pragma once

#include <functional>
#include <optional>

#include "generator/parallelize/guards/launch_guard.h"
#include "generator/parallelize/nests/placement.h"

namespace heddle {

bool falls_short(const Placement& placement);
bool is_better(const Placement& one, const Placement& other);

using PlaceAnew = std::function<std::optional<Placement>(const ir::Block&, ScheduleContext&)>;

// Nothing unless that is better. `stepped` is what the launcher's loops around the region compute.
std::optional<Placement> place_restated(const ir::Block& region, const Placement& as_written,
                                        const ir::VarSet& stepped, const PlaceAnew& place_anew,
                                        ScheduleContext& context);

}  // namespace heddle
