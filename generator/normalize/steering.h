// Which values decide where a block goes, rather than what it computes.
#pragma once

#include "ir/uses.h"

namespace heddle {

// The holder, and the variables and arrays to which the block passes its values on.
ir::VarSet heirs_of(const ir::Var& holder, const ir::Block& block);

// Whether one of `vars` picks a cell, bounds a loop or divides an integer.
bool is_steered_by(const ir::Block& block, const ir::VarSet& vars);

// Whether a check of the source looks at one of `vars`.
bool is_checked(const ir::Block& block, const ir::VarSet& vars);

}  // namespace heddle
