#pragma once

#include <functional>

#include "ir/uses.h"

namespace heddle {

// Variables that the block assigns, and local arrays that it stores to.
ir::VarSet changed_locals(const ir::Block& block);

// Variables whose values come from memory, or that are set under a test or in a loop that does.
ir::VarSet loaded_vars(const ir::Block& block);

bool depends_on_data(const ir::Expr& expr, const ir::VarSet& loaded);

// The block with only the chosen stores through pointers, and the code that they need.
ir::Block slice_for(const ir::Block& block, const std::function<bool(const ir::Stmt&)>& is_chosen);

// Where the block declares `var` and only the next statement reads that value, once, has it work
// the value out itself.
ir::Block with_value_forwarded(ir::Block block, const ir::Var& var);

// Cuts a block wherever no variable is alive.
std::vector<ir::Block> independent_parts(const ir::Block& block);

}  // namespace heddle
