// What a thread needs beside the cells that its plan holds in registers.
#pragma once

#include <cstddef>

namespace heddle::thresholds {

// For addresses, bounds, results and the arithmetic's own. Spilling just 8 bytes took a softmax of
// long rows from 89% of copy speed to 79% on an H100, so these err on the high side.
inline constexpr int light_reserve = 28;
inline constexpr int heavy_reserve = 56;  // With doubles, or a long function of libm.

// A body this small fits the registers that a full multiprocessor leaves each thread.
inline constexpr size_t tiny_body_accesses = 3;
inline constexpr int tiny_body_nodes = 64;

}  // namespace heddle::thresholds
