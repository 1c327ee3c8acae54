// Collects like terms in index arithmetic, joins nested conditions, and removes what has no effect.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program simplify_program(ir::Program program, const PassContext& context);

}  // namespace heddle
