// Readies each innermost loop for the host's vectorizer.
//
//   for c: y[c] = x[c] * s    =>    parallel c: y[c] = x[c] * s
//   for c: sum += x[c]        =>    as in reduce_in_lanes.h
//
// Short loops inside those are unrolled, and the loops around them become serial.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program fill_lanes(ir::Program program, const PassContext& context);

}  // namespace heddle
