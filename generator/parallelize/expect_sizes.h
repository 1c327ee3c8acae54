// Gives each kernel that the expected sizes bear on a version for those sizes.
//
//     expect(size == 3, n <= 4096)     if size == 3 && n <= 4096 { kernel { .. for k in 0 .. 3 } }
//     kernel { .. for k in 0 .. size } =>  else { kernel general { .. for k in 0 .. size } }
//
// Both versions do the same for the sizes that reach them, behind the one guard. The first is then
// planned as if its source had the numbers, and prune-variants drops what it cannot need.
#pragma once

#include <functional>
#include <utility>

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// `plan_plainly`, if given, settles a general version that needs nothing but its parallel loops.
// Any other is planned in full, and so is made only where the numbers change the loops' body.
ir::Program expect_sizes_with(ir::Program program, const PassContext& context,
                              const std::function<ir::Block(KernelSite&)>& plan_plainly);

inline ir::Program expect_sizes(ir::Program program, const PassContext& context) {
  return expect_sizes_with(std::move(program), context, {});
}

}  // namespace heddle
