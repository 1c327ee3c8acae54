// Under --strict-fp, spells float arithmetic as operations that round by themselves, which no
// compiler flag can fuse or approximate.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program keep_float_steps(ir::Program program, const PassContext& context);

}  // namespace heddle
