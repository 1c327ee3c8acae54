// Keeps back the stores to an array whose loads all come before them, until the loads are done.
//
//   for i: a[i] = a[i + 1] + b[i]    =>    for i: new[i] = a[i + 1] + b[i]
//                                          for i: a[i] = new[i]
//
// Where a parameter gives the distance, the guard tests its sign.
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> delay_stores(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
