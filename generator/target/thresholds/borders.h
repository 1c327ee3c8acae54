// For the interiors of nests.
#pragma once

#include <cstdint>

namespace heddle::thresholds {

// A test in a shorter loop, as over channels, or further from its ends, marks no border.
inline constexpr int64_t least_bordered_trips = 16;
inline constexpr int64_t trips_a_border_trip = 4;

// Loads under a test are not shared between a thread's rows. A cross has just these along its row.
inline constexpr int most_tested_loads = 2;

// Single loads under so few tests still keep memory busy: padding floats reaches 96% of copy speed
// with them, and 87% with a border. A clamp or a wrap counts as several.
inline constexpr int most_free_tests_a_thread = 8;
inline constexpr int tests_an_uneven_access = 5;

}  // namespace heddle::thresholds
