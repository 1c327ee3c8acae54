// Gives a kernel with a Dot its variants, and has the launcher pick one by the extents.
//
//   enough results to fill the device with large tiles    large tiles
//   few results and a long sum that may be regrouped      small tiles of each part of the sum,
//                                                         then a kernel that combines the parts
//   otherwise                                             small tiles
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program choose_tiles(ir::Program program, const PassContext& context);

}  // namespace heddle
