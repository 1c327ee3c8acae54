// Cuts a loop's range into pieces, in each of which all iterations take one path and every
// subscript is monotonic. The reports then reach their extremes at the pieces' ends.
//
//   for i in [0, n): read x[i == 0 ? i : i - 1]    =>    points -1, 0, 1
#pragma once

#include <cstdint>
#include <vector>

#include "generator/analysis/integers/polynomial.h"
#include "generator/analysis/integers/ranges.h"
#include "ir/stmt.h"

namespace heddle::footprint {

// A division, a shift or a mask whose left operand is linear in the counter.
struct Division {
  ir::BinaryOp op{};
  Polynomial dividend, right;
  bool operator==(const Division&) const = default;
};

// All are in terms of the counter and of what is known before the loop.
struct Pieces {
  bool are_found = true;
  // Values of the counter on both sides of each cut. They need not be in order, nor in range.
  std::vector<Polynomial> points;
  std::vector<Division> divisions;  // Within a run, their quotients must not change.
  // Iterations that are this far apart would make the divisions by small constants linear.
  int64_t period = 1;
};

enum class Cuts : uint8_t {
  None,
  AtPoints,
  AtPointsOfRun,  // The loop's begin is a variable, and it ends before any quotient changes.
};

// The loop must carry no variable. `ranges` are those of the function's counters.
Pieces pieces_of(const ir::ForLoop& loop, Cuts cuts, const Ranges& ranges);

}  // namespace heddle::footprint
