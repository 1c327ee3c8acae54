// Works out beforehand where each iteration finds a counter that they all advance.
//
//   for i: for j < length(i): y[next++] = ..   =>   for i: counts[i] = length(i)
//                                                   for i: starts[i] = next; next += counts[i]
//                                                   for i: for j < length(i): y[starts[i] + j] = ..
//
// The amounts depend neither on the counter nor on what the loop stores.
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> sum_offsets(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
