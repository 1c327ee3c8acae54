// Runs a scatter in which one store to each cell wins: the last, or the greatest or least.
//
//   for i: y[to[i]] = x[i]    =>    for i: cells[i] = to[i]
//                                   parallel i: contend for cells[i] in a hash table
//                                   parallel i: if i has won: y[to[i]] = x[i]
//
// The loop touches those arrays in no other way. Stores under the test of a selection, such as a
// colour beside a depth, go with its winner. Ties and NaNs go as in the C. Where all store the same
// value, all may win.
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> elect_stores(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
