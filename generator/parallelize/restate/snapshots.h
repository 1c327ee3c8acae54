// Gives a loop a copy of an input where that is also its output, or lies ahead of it in one array.
//
//   for i: y[i] = f(x[i])    =>    if x overlaps y from ahead: x_old = a copy of x
//                                  for i: y[i] = f((x or x_old)[i])
//
// No load then sees a store, so the copy holds what the C reads. A restatement, which needs its
// arrays apart, can so work in place.
#pragma once

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

struct Snapshots {
  ir::Block setup;  // Launcher code. Empty if no input qualifies.
  ir::Block region;
};

Snapshots with_snapshots(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
