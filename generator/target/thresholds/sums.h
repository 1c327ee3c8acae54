// Rows of uneven length, rows that share an operand, and scatters. Figures are from an H200.
#pragma once

#include <cstdint>

namespace heddle::thresholds {

// Rows whose bounds come from data.

// A row gets a lane for each so many of its cells. Rows of 27 reach 83% of copy speed, and 76% with
// half or twice as many.
inline constexpr int uneven_lane_cells = 8;
// Loads that a lane has in flight. A loop that stores has one, and so its rows get more lanes.
inline constexpr int uneven_batch = 4;
// A warp with longer rows would hold up the kernel's end, so those wait for a block each. Rows of
// 2,500 reach 90% on warps, and 56% on blocks.
inline constexpr int longest_warp_row = 4096;
// Small, since a block's place is free only when its slowest warp ends.
inline constexpr int uneven_warps_a_block = 4;
inline constexpr int long_row_threads = 1024;
// With no ration, ptxas saves registers by waiting for each load of a batch in turn.
inline constexpr int uneven_registers = 64;
// A larger body might spill under that ration.
inline constexpr int rationed_cell_nodes = 64;

// Rows that share an operand.

// Rows of a team, where each has narrow cells of its own, and where all that it reads is shared.
inline constexpr int rows_with_own_cells = 8;
inline constexpr int rows_of_pairs = 4;
// In cells. Further apart, the lanes of a team would share few sectors.
inline constexpr int widest_shared_stride = 16;
// With no ration, ptxas loads the rows one after another: 73% of copy speed in place of 89%.
inline constexpr int row_group_registers = 128;
// A thread takes this many iterations at once, or as many as make a sector of its own cells.
inline constexpr int chunk_cells = 32;
inline constexpr int chunk_bytes = 32;
// Of one array, in registers.
inline constexpr int most_run_bytes = 256;
// Neighbours in a team are a block apart, so longer blocks are better shared.
inline constexpr int longest_block = 256;
inline constexpr int fewest_blocks = 8;
// With fewer pairs for each thread, combining the team's results would show.
inline constexpr int pairs_a_thread = 64;
// Teams grow until there are so many threads for each multiprocessor. Pairs want several waves,
// since arithmetic ends unevenly. Bytes reach 83% of copy speed with one, and 64% with four.
inline constexpr int threads_with_own_cells = 512;
inline constexpr int threads_of_pairs = 8192;
// With under one in so many of the card's threads, the loop is better cut into parts.
inline constexpr int least_share_with_own_cells = 16;
inline constexpr int least_share_of_pairs = 2;

// Rows that are added to rows.

// One vector a thread, so that a warp's atomics fill whole lines.
inline constexpr int scattered_row_cells = 4;
// Four such blocks fill a multiprocessor, and their bins fit it.
inline constexpr int scattering_block = 512;

}  // namespace heddle::thresholds
