// For nests whose iterations share nothing. Shares are of copy speed, on an H100.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::thresholds {

// Small blocks free their place soonest when one of their warps is held up by the ends of a row.
// One vector a thread beats two.
inline constexpr int streaming_block = 128;
// Blocks of 128 threads that each move one cell end faster than they can be started. So do those
// that load less than a vector: 16-bit samples to floats reach 93% on an H200, in place of 87%.
inline constexpr int brief_block = 256;
// In one long loop those also prefetch for the thread this far on, about a card's worth: 96%.
inline constexpr int prefetch_lead = 1 << 18;

// Past these, a thread's vectors would hold too much, or mostly cells that nothing uses.
inline constexpr int64_t longest_vector_stride = 16;
inline constexpr int64_t most_field_bytes = 128;
inline constexpr int64_t widest_field_gap = 4;
inline constexpr size_t most_vector_accesses = 256;
// The more lanes, the further apart the single stores of neighbouring threads lie. Bytes under a
// random condition reach 64% with 8, and 17% with 16.
inline constexpr int most_masked_lanes = 8;

// Short loops are written out up to this: a 7 x 7 window, with a statement or two around it.
inline constexpr size_t most_expanded_statements = 64;

// Shorter rows are walked as one loop, which keeps 99% where a row of 3 floats had 18%. Its
// division costs the same for any cell, so narrow cells leave that walk sooner. In 32 bits the
// division gains up to seven points.
inline constexpr int flat_row_cells_times_lanes = 16384;
// Where the stores skip from row to row, the flat walk moves single cells, and wins only over rows
// that are mostly head and remainder.
inline constexpr int flat_pitched_row_cells = 128;
// Rows of whole, aligned vectors are walked as one loop too: 96% on an H200 for 64 pairs of floats,
// in place of 78%. Longer ones fill blocks of their own.
inline constexpr int most_aligned_row_vectors = 512;

// A bilinear resampler reaches 31% as vectors, 51% with eight rows a thread, and 52% with sixteen.
inline constexpr unsigned gathering_rows = 16;
inline constexpr unsigned gathers_in_flight = 64;
// Left to itself, ptxas saves registers by waiting between loads. With these the resampler has 56%.
inline constexpr int gathering_registers = 80;
// One narrow cell an iteration gains more by vector stores: bytes reach 26%, and 22% in rows.
inline constexpr int least_gathered_bytes = 4;
// Down shorter rows, a warp's stores would fill few of their sectors.
inline constexpr int flat_gathered_row_cells = 16;

// Of a thread's loop whose arithmetic has branches: the loads in flight, and the most steps.
inline constexpr int loads_ahead = 12;
inline constexpr int most_steps_ahead = 8;

// Columns that take an inner loop's steps together, and the threads that a row must still have.
inline constexpr int strip_columns = 4;
inline constexpr int least_strip_threads = 8;
// A mean over a graph's neighbours reaches 38% on an H200 with these, and 18% with ptxas's choice.
inline constexpr int strip_registers = 64;

}  // namespace heddle::thresholds
