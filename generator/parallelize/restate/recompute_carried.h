// Works out again what the iteration before left in a variable.
//
//   for i: y[i] = (f(i) + last) / 2; last = f(i)   =>   for i: y[i] = (f(i) + f(i - 1)) / 2
//
// Every iteration sets the variable, from no value that is carried and no array that the loop
// stores.
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> recompute_carried(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
