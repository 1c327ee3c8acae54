// Makes atomics of scattered updates whose order does not show: bitwise ones, fmin and fmax, and
// the least, greatest or product of integers.
//
//   for i: if x[i] > top[to[i]]: top[to[i]] = x[i]    =>    for i: atomic_update(&top[to[i]], ..)
//
// The loop touches the array by that one operation alone.
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> update_atomically(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
