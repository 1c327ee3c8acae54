// What one iteration of a loop does to the variables that it carries.
#pragma once

#include "generator/parallelize/nests/carry_cells.h"
#include "generator/parallelize/restate/restatement.h"

namespace heddle {

// With variables in the place of the fixed cells that it updates, whose arrays `result` keeps
// apart.
void carry_in_variables(FramedLoop& framed, Restatement& result, ScheduleContext& context);

// The part of the body that gives these of the carried variables their next values. It stores to no
// pointer, and assigns no other carried variable unless it needs that one.
ir::Block updates_of(const ir::VarSet& vars, const ir::Block& body);

// Whether a store or another carried variable depends on it. If none does, it is a mere result.
bool is_read_beside_updates(const ir::Var& var, const ir::Block& body);

// Whether those updates can run before the loop has, under conditions that `result` gains.
bool can_run_ahead(const ir::VarSet& vars, const ir::ForLoop& loop, Restatement& result);

}  // namespace heddle
