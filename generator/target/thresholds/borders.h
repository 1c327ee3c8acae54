// For the interiors of nests.
#pragma once

#include <cstdint>

namespace heddle::thresholds {

// A test in a shorter loop, as over channels, or further from its ends, marks no border.
inline constexpr int64_t least_bordered_trips = 16;
inline constexpr int64_t trips_a_border_trip = 4;

// Loads under a test are not shared between a thread's rows. A cross has just these along its row.
inline constexpr int most_tested_loads = 2;

}  // namespace heddle::thresholds
