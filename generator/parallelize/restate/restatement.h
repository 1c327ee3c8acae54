// Other code for a region, with the same effect, in which more loops can be parallel.
#pragma once

#include <string>
#include <vector>

#include "generator/parallelize/guards/launch_guard.h"
#include "generator/parallelize/nests/scratch_plan.h"

namespace heddle {

struct Restatement {
  // Serial code, to be placed like any other. It may hold finished kernels.
  ir::Block code;
  std::string remark;
  // It has the region's effect where the scratch's conditions hold, and these arrays overlap no
  // other.
  ir::VarSet kept_apart;
  ScratchPlan scratch;
  ir::Block setup;               // Launcher code to run before the guard.
  bool waits = false;            // There, for the stream.
  ir::Block touched;             // Stands for the region in the guard, if it is set.
  bool may_stop_short = false;   // As in guard_of_arrays.
  bool needs_kernels = false;    // No loop of `code` can stay in the launcher.
  bool proves_promises = false;  // The Promised loops in `code` are its own.
  bool suits_few_sizes = false;  // So ordinary calls may fail its guard.
};

// The region in normal form, as if it were a function, and with new names. `assumes_apart` lets
// loops be counted whose stores might change their bounds.
ir::Block normalized(const ir::Block& region, ScheduleContext& context, bool assumes_apart = false);

// The arrays from which the conditions of loops load.
ir::VarSet steering_arrays(const ir::Block& block);

// Null unless the region is one ForLoop.
const ir::ForLoop* as_lone_loop(const ir::Block& region);

// Gives the statements that have no place in the source this one.
ir::Block located(const ir::Block& block, const ir::SourceLocation& location);

}  // namespace heddle
