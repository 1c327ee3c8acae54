// Runs each instance of a statement as early as its dependences allow, by isl's scheduler.
//
//     for i: for j: a[i][j] = f(a[i - 1][j], a[i][j - 1])
//     =>  for step: promised i: a[i][step - i] = f(..)
//
// Every cell sees its reads and writes in the order written, so no result changes.
#pragma once

#include <optional>

#include "generator/analysis/affine_model.h"
#include "ir/names.h"

namespace heddle {

// Serial loops over steps, around Promised ones. Nothing if steps would nest, if isl runs out of
// its budget or, with `must_come_apart`, if all the statements would share one loop.
std::optional<ir::Block> in_earliest_order(const AffineModel& model, bool must_come_apart,
                                           ir::Names& names);

}  // namespace heddle
