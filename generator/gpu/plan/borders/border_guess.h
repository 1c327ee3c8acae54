// Guesses on which side of a border most iterations lie. Speed depends on it, and no result does.
//
// A parameter is taken for a size, as `n` in `i + 1 < n`, or for a margin, as `r` in `i - r >= 0`.
// A counter passes a margin early in its loop, and reaches a size late.
#pragma once

#include <cstddef>
#include <optional>

#include "generator/analysis/nest.h"

namespace heddle {

// A value that moves evenly with one of a nest's counters, and with no other: slope * counter +
// rest.
struct Ramp {
  size_t axis = 0;
  Polynomial::Term slope;
  Polynomial rest;
};

std::optional<Ramp> as_ramp(const Polynomial& value, const Nest& nest);

class BorderGuess {
 public:
  explicit BorderGuess(const Nest& nest);

  // 1 or -1, or 0 if the value is no ramp or changes its sign in the middle of the loop. With
  // `needs_own_size`, a size that the loop's bounds do not name counts as the middle.
  int usual_sign(const Polynomial& value, bool needs_own_size = false) const;

 private:
  Polynomial sizes_in(const Polynomial& value) const;

  const Nest& nest_;
  Domain domain_;
  ir::VarSet margins_;
};

}  // namespace heddle
