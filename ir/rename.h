#pragma once

#include <functional>

#include "ir/stmt.h"

namespace heddle::ir {

// Replaces each variable in every role: declared, assigned, read, or as an array.
Block rename_vars(const Block& block, const std::function<Var(const Var&)>& renamer);

}  // namespace heddle::ir
