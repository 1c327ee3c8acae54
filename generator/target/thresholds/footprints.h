// What bounds the size of a footprint's code.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::thresholds {

inline constexpr size_t most_forms = 48;   // Polynomials that one value may equal.
inline constexpr size_t most_points = 24;  // At which a loop is cut.

// A loop whose pattern repeats within so many trips is taken one phase at a time.
inline constexpr int64_t longest_period = 16;

// Of index arrays in one subscript. Each doubles the trips.
inline constexpr size_t most_ranged_loads = 4;

}  // namespace heddle::thresholds
