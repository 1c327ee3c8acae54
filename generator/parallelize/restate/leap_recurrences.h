// Cuts a linear recurrence into parts, each of which is one linear step.
//
//   for i: x = a[i] * x + b[i]; y[i] = x   =>   parallel part: its gain and offset, from 1 and 0
//                                               for part: starts[part] = x; x = gain * x + offset
//                                               parallel part: the loop as written, from its start
//
// Branches may depend on anything but the state. Integers wrap, and so are exact. For floats, a
// step that leaves the range, or cancels what it has magnified, is taken in order instead.
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> leap_recurrences(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
