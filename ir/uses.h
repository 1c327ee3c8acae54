// Which variables a piece of IR reads, changes and declares.
#pragma once

#include <map>
#include <string>
#include <vector>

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

VarSet written_vars(const Block& block);   // Assigned or stored to.
VarSet computed_vars(const Block& block);  // Declared or assigned.

VarSet from_outside(VarSet vars, const Block& block);  // Those that it does not declare.
VarSet pointers_among(VarSet vars);
VarSet united(VarSet some, VarSet others);

// Used or assigned in the block, and declared outside it.
VarSet free_vars(const Block& block);

bool uses(const Expr& expr, const Var& var);
bool uses_any(const Expr& expr, const VarSet& vars);
bool intersect(const VarSet& some, const VarSet& others);
bool is_pointed_into(const Block& block, const Var& array);

// Whether control can leave the block other than at its end.
bool exits_early(const Block& block);

// The named constants that code uses, each once, in the order in which they appear.
std::vector<Expr> constants_in(const Block& block);

// Leaves out those that stand only in an inner scope. The tests of an else-if chain are in none.
std::vector<Expr> own_constants_in(const Block& block);

}  // namespace heddle::ir
