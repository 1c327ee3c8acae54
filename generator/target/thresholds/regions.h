// What decides the extent of regions where nothing is marked.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::thresholds {

// Each inlined loop is compiled anew, by heddle and by the vendor, to save microseconds a call.
inline constexpr int64_t most_inlined_loops = 120;
inline constexpr int64_t most_repeated_loops = 32;  // Copies after a callee's first.
inline constexpr int64_t longest_helper_loop = 32;  // Callees with none longer are always inlined.

// A function that is called in more places than this is not compiled for each one's constants.
inline constexpr size_t most_specialized_calls = 4;

inline constexpr int most_constant_hops = 6;  // From a variable or a parameter to the next.

// So many statements cost the host less than asking where to run them.
inline constexpr int64_t most_tiny_statements = 256;

}  // namespace heddle::thresholds
