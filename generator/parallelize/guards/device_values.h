// Values that come from device memory, and that one statement of the launcher hands to another.
#pragma once

#include <optional>

#include "generator/parallelize/guards/launch_guard.h"

namespace heddle {

struct InScratch {
  ir::Block allocations;
  ir::Block code;
};

// Moves the block's own variables and arrays that hold such values into scratch memory, so that its
// statements can become kernels of their own. Nothing if an array cannot live there. `also`
// are moved whatever they hold.
std::optional<InScratch> keep_in_scratch(const ir::Block& block, const ir::VarSet& also,
                                         ScheduleContext& context);

// Variables that a ForLoop atop the block, which touches memory, hands from one iteration to the
// next.
ir::VarSet carried_by_loops(const ir::Block& block);

// The variables whose values come from memory or follow from those of `vars`, and these.
ir::VarSet with_followers(const ir::VarSet& vars, ir::Block block);

ir::Expr fetched(const ir::Expr& expr);  // With the launcher fetching each cell that it loads.
ir::Caveat waiting_caveat();

// A loop or branch whose header reads memory, with the launcher fetching those cells instead.
ir::Block with_fetched_header(const ir::Stmt& stmt, ir::Names& names);

// A While that also ends once the device has failed, since fetches then give nothing but zeros.
ir::Stmt stopping_on_failure(const ir::Stmt& loop);

}  // namespace heddle
