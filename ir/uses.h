// Which variables a piece of IR reads, changes and declares.
#pragma once

#include <map>
#include <string>

#include "ir/stmt.h"

namespace heddle::ir {

// Keyed by name, so that iteration is the same on every run.
using VarSet = std::map<std::string, Var>;

// Variables read as values, and arrays that are loaded from, pointed into or stored to.
VarSet used_vars(const Expr& expr);
VarSet used_vars(const Block& block);

// Targets of Assign, and accumulators of Dot and Reduce.
VarSet assigned_vars(const Block& block);

// Targets of Store.
VarSet stored_arrays(const Block& block);

// Variables, arrays and counters introduced at any depth.
VarSet declared_vars(const Block& block);

// Used or assigned in the block, and declared outside it.
VarSet free_vars(const Block& block);

bool uses(const Expr& expr, const Var& var);
bool uses_any(const Expr& expr, const VarSet& vars);
bool intersect(const VarSet& some, const VarSet& others);

// Whether control can leave the block other than at its end.
bool exits_early(const Block& block);

}  // namespace heddle::ir
