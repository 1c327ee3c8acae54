// Has the launcher prepare each divisor that it knows, so that threads multiply instead.
//
//   kernel: i / w, i % w    =>    let by_w = divisor_of(w); kernel: divided(i, by_w), modulo(i,
//   by_w)
//
// The helpers give what C's operators do for any operands, and are fast where both fit 32 bits.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program prepare_divisors(ir::Program program, const PassContext& context);

}  // namespace heddle
