// Finds the cells whose old values do not matter, so that they need not be uploaded.
//
//   for i in [0, n): t[i] = ..;  for i in [1, n): y[i] = t[i - 1]    =>    overwrite t[0 .. n - 1]
//
// A store counts if it is sure to happen, its cells leave no gap, and each load of the array comes
// after the store of whatever cell it may read.
#pragma once

#include "generator/footprint/foresight.h"

namespace heddle::footprint {

// Code that tells the runtime. It speaks of one parameter at a time: where another's cells may be
// the same, the runtime must still upload them.
ir::Block overwrites_of(const ir::Function& normal, const Foresight& foresight,
                        const ir::Var& region);

}  // namespace heddle::footprint
