// When a loop of launches becomes one resident kernel. Work is counted in coalesced accesses.
#pragma once

#include <cstdint>

namespace heddle::thresholds {

// The work of an average launch, for each thread of the largest block, that one block does sooner
// than a grid, and that a cooperative grid of such blocks does sooner than launches.
inline constexpr int most_block_work = 24;
inline constexpr int most_grid_work = 128;
// More warps take longer to combine their sums than they save.
inline constexpr int most_reducing_threads = 512;
// So few steps are not worth two more kernels.
inline constexpr int64_t most_few_steps = 4;
// Of a loop that one thread runs. A longer one would keep all the others waiting.
inline constexpr int64_t most_serial_trips = 32;
// The work of a scattered access, or of a call.
inline constexpr int64_t heavy_step_weight = 4;
// Fewer iterations leave lanes, or with strips whole blocks, idle, and so count as this many.
inline constexpr int64_t fewest_counted_iterations = 32;
// The rows from which a thread loads before it stores to any, to have loads in flight.
inline constexpr int batch_rows = 4;

}  // namespace heddle::thresholds
