// Where sums that the C keeps apart were made one, checks the range of those that a single thread
// takes in order: that order is no longer the C's. Teams and parts have their checks already.
//
//   for k: s += a[k]    =>    for k: s += a[k];  if s is not finite: as in range_checks.h
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program check_pooled_sums(ir::Program program, const PassContext& context);

}  // namespace heddle
