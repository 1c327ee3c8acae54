// Finds the first iteration that leaves a counted loop by trying all of them at once.
//
//   while i < n: if x[i] > top: break    =>    stop = the least i < n with x[i] > top, or n
//                y[i] = f(x[i])                while i < stop: y[i] = f(x[i])
//                                              the loop as written, for what remains
//
// The tests depend on no earlier iteration. They also run where the C does not get to, so each load
// is checked against the memory that exists, and one beyond it stops the search as well.
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> search_ahead(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
