// Code that is linear in some variables, its states: it adds them, and multiplies them by values
// that do not depend on them.
#pragma once

#include <optional>

#include "ir/uses.h"

namespace heddle {

// The type that a state's steps are taken in. For integers it is unsigned, and so cannot overflow.
ir::Type stepping_type(const ir::Type& state);

// The updates on variables of stepping_type, with their constant terms or without. Nothing if they
// are not linear, or the states are not all floats or all integers of one width.
std::optional<ir::Block> linear_steps(const ir::VarSet& states, const ir::Block& updates,
                                      bool keeps_constants);

// Whether the updates add to the integer an amount that does not depend on it.
bool only_adds_to(const ir::Var& count, const ir::Block& updates);

}  // namespace heddle
