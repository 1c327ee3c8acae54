// Bounds on the values of integer expressions, as mathematical integers.
#pragma once

#include <map>
#include <string>

#include "ir/expr.h"

namespace heddle {

using Wide = __int128;  // Holds any sum or difference of 64-bit values.

// Both ends are included.
struct Range {
  Wide low = 0;
  Wide high = 0;

  bool contains(const Range& other) const { return low <= other.low && other.high <= high; }
  Range clamped_to(const Range& limits) const;
  Range operator-() const { return {-high, -low}; }
  Range operator+(const Range& other) const { return {low + other.low, high + other.high}; }
  Range operator-(const Range& other) const { return *this + -other; }
};

Range range_of(const ir::Type& type);

class Ranges {
 public:
  // Only for a variable that is never assigned.
  void assume(const ir::Var& var, const Range& range) { known_[var.name] = range; }

  Range of(const ir::Expr& expr) const;

 private:
  Range of_binary(const ir::Binary& it, const Range& whole_type) const;

  std::map<std::string, Range> known_;
};

}  // namespace heddle
