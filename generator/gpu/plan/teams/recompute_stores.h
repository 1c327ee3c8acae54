// Works a row's cells out again where that saves storing them and loading them back.
//
//   team c: y[c] = exp(x[c]); sum += y[c]   =>   team c: sum += exp(x[c])
//   team c: y[c] /= sum                          team c: y[c] = exp(x[c]) / sum
//
// The later sweep must overwrite the cells, and nothing that the earlier one reads may change.
#pragma once

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

Nest recompute_stores(Nest nest, KernelSite& site);

}  // namespace heddle
