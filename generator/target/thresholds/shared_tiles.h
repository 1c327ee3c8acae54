// The shapes of shared tiles, but for a product's. Shares are of copy speed, on an H100.
#pragma once

#include <cstdint>

namespace heddle::thresholds {

// The most that pad-shared adds to a row, in whole accesses. Plans leave room for it.
inline constexpr int most_padding_units = 2;

// A transposing tile is long along the stores, since memory punishes a short, misaligned run of
// stores more than one of loads. It is filled by asynchronous copies: 96% for rows of 3 floats, and
// 71% with plain loads. On an H200, 8191 x 16385 floats reach 86%, and 74% with plain loads.
inline constexpr int transposing_side = 128;
inline constexpr int transposing_block = 512;
inline constexpr int most_transposing_cells = 16384;

// Of recurrences. One tile is walked while the next lands, and the third is stored and refilled.
inline constexpr int walk_stages = 3;
inline constexpr int walk_movers = 128;
inline constexpr int least_walk_run_bytes = 64;  // Of neighbouring cells that move together.
inline constexpr int longest_walk_side = 64;
inline constexpr int64_t shortest_walk = 24;
inline constexpr int furthest_look_back = 4;    // Earlier cells that a walk keeps in registers.
inline constexpr int64_t few_walks_blocks = 4;  // For each multiprocessor, before tiles grow tall.
// Down columns, a thread for each coalesces, and this many a multiprocessor hide their own latency.
inline constexpr int64_t enough_walked_columns = 512;

// A thread that fills so many neighbouring vectors stores them through a tile: 99% for x, y, z
// floats, in place of 81%. With fewer, a warp's store still fills half of each line that it
// touches.
inline constexpr int least_staged_vectors = 3;

// For all arrays' bins together, in each bank. Six such blocks still share a multiprocessor. With a
// copy for each bank a histogram of random bytes reaches 96%, and with one copy 77%.
inline constexpr int bin_bytes_a_bank = 1024;

}  // namespace heddle::thresholds
