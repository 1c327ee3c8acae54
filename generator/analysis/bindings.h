#pragma once

#include "ir/stmt.h"

namespace heddle {

// Gives `to` to the loops, at any depth, whose binding is `from`.
ir::Block with_binding(const ir::Block& block, ir::Binding from, ir::Binding to);

}  // namespace heddle
