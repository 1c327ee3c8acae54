// For the CPU target.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::thresholds::cpu {

// Whole vectors and cache lines, so that an iteration is in a loop's vector part or in its scalar
// remainder however the loop is shared.
inline constexpr int64_t element_workload = 64;
inline constexpr int64_t transpose_workload = 64;
// With fewer iterations side by side, each runs its own loops.
inline constexpr int64_t least_strip_iterations = 8;
// Enough results to repay packing their operands.
inline constexpr int64_t dot_columns_workload = 128;
inline constexpr int64_t dot_rows_workload = 48;

inline constexpr int64_t guessed_trips = 32;
inline constexpr int64_t library_call_work = 64;
// Workgroups for each thread: more where they may take different times.
inline constexpr int64_t even_workgroups = 2;
inline constexpr int64_t uneven_workgroups = 8;

inline constexpr int64_t most_short_trips = 9;
inline constexpr int64_t most_short_copies = 32;

// Long along the stores, which gain most from long runs.
inline constexpr int64_t transpose_rows = 256;
inline constexpr int64_t transpose_columns = 128;
// With fewer rows or columns, the loops as they are keep every line in cache until it is used up.
inline constexpr int64_t least_transposed_extent = 16;
// Rows are too short for the hardware to see them coming.
inline constexpr int64_t rows_ahead = 8;
inline constexpr size_t most_transposed_tiles = 4;

// With 16 vector registers: twelve accumulators, two of columns and one of a row.
inline constexpr int tile_vectors = 2;
inline constexpr int most_tile_rows = 6;
// A panel of columns stays in the first-level cache, and a block of rows in the second.
inline constexpr int block_steps = 256;
inline constexpr int block_row_bytes = 960;
inline constexpr int block_columns = 512;
inline constexpr int64_t least_dot_rows = 4;
inline constexpr int64_t least_dot_columns = 8;
inline constexpr int64_t least_dot_steps = 8;

// Four vectors of partial results hide the latency of an addition.
inline constexpr int vectors_in_flight = 4;
inline constexpr int fewest_lanes = 8;
inline constexpr int most_lanes = 32;
// Finding the best of the lanes by their places takes as long as so many blocks in order.
inline constexpr int fewest_placed_blocks = 8;

// Half of a small first-level cache, for all of a strip's arrays.
inline constexpr int strip_bytes = 16 * 1024;
inline constexpr int narrowest_strip = 64;
inline constexpr int least_strip_trips = 8;

// More would crowd the first-level cache, and cost a small input more than its own work.
inline constexpr int most_bins = 4096;

inline constexpr int64_t most_stack_bytes = 4096;  // Of a launcher's scratch array.

}  // namespace heddle::thresholds::cpu
