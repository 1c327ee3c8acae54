// What the estimate of a drop-in call's work assumes. Its unit is one simple instruction of a core.
#pragma once

namespace heddle::thresholds {

inline constexpr double division_operations = 8;
inline constexpr double light_call_operations = 20, call_operations = 50;  // Of libm.
inline constexpr double chained_sum_operations = 6;  // A float that waits for its last value.

// The trips of a loop that data ends. Too few for a time loop would keep a long program on the
// host, while too many cost at most the device's start.
inline constexpr double guessed_trips = 32, guessed_steps = 1000;

// A loop on the host with so many trips repeats its calls often enough to plan for.
inline constexpr double many_calls = 8;

}  // namespace heddle::thresholds
