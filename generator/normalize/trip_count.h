// Works out how often a loop runs, and proves that nothing in its header wraps on the way.
//
// Beside C's rule that signed arithmetic does not overflow, two things are taken for granted: the
// loop ends, as C and C++ let a compiler assume, and it moves its counter by less than 2^60.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/integers/ranges.h"
#include "generator/normalize/loop_tests.h"

namespace heddle {

struct TripCount {
  ir::Expr begin, end;      // Of index_type. The loop does not run when end <= begin.
  bool is_counter = false;  // Whether these are the counter's own values, or trips counted from 0.
  Range visited;            // Every value of the counter, the one that ends the loop included.
};

std::optional<TripCount> count_trips(const Counter& counter, const ir::Expr& start,
                                     const std::vector<LoopTest>& tests, const Ranges& ranges);

}  // namespace heddle
