// Moves each kernel out of the launcher into a function of its own, and leaves a Launch. The
// kernel's parameters are the variables that it uses, in the order of their declarations.
#pragma once

#include <functional>

#include "generator/support/pass.h"

namespace heddle {

ir::Program outline_kernels(ir::Program program, const PassContext& context);

// The same, with `restrict` on the pointers that pass the test.
using PointerTest = std::function<bool(const ir::Kernel&, const ir::Var&)>;
ir::Program outline_restricting(ir::Program program, const PointerTest& is_restrict);

}  // namespace heddle
