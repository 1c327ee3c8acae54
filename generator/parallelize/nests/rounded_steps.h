#pragma once

#include "ir/stmt.h"

namespace heddle {

// A kernel's code, with float operations that no pass regroups and no compiler fuses. Two copies of
// it then work out the same bits.
ir::Block with_rounded_steps(const ir::Block& code);

}  // namespace heddle
