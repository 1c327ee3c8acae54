// Moves each kernel out of the launcher into a function of its own, and leaves a Launch. The
// kernel's parameters are the variables that it uses, in the order of their declarations.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program outline_kernels(ir::Program program, const PassContext& context);

}  // namespace heddle
