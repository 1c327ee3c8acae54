// Takes out of a nest the choices that only parameters decide, where they hide its layout.
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

//   for i: if by_rows: y[..] = .. else: y[..] = ..    =>    if by_rows: for i: .. else: for i: ..
//
// Likewise for a choice of subscripts.
std::optional<Restatement> unswitch(const ir::Block& region, ScheduleContext& context);

// A running counter's pitch is a sum of trips such as max(n, 0). The guard tests that n is the
// greater.
std::optional<Restatement> assume_trips(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
