// The tiles of a product, and when each size is used. Measured on an H100, against cuBLAS.
#pragma once

#include <cstdint>

namespace heddle::thresholds {

struct DotTile {
  int per_thread;  // Accumulators along each side.
  int row_warps, column_warps;
};

// 8 x 8 accumulators need one operand load for every 16 updates, and leave registers for four
// blocks on a multiprocessor. With 4 x 4, a product of 256 x 256 still has a block for every other
// one.
inline constexpr DotTile large_dot_tile = {8, 2, 2};
inline constexpr DotTile small_dot_tile = {4, 2, 1};
// Choosing between two doubles at each update takes registers that 8 x 8 of them do not leave. A
// symmetric product took half as long with these.
inline constexpr DotTile masked_doubles_tile = {4, 2, 2};
// For doubles, 64 x 64 x 16 in two stages gains half a point of the peak over 64 x 128 x 8 in
// three, and over one at odd sizes.
inline constexpr DotTile doubles_tile = {8, 2, 1};
inline constexpr int doubles_stages = 2;

inline constexpr int dot_lanes_along_columns = 8;
inline constexpr int longest_dot_run = 4;  // Neighbouring accumulators of one thread.
// Neighbouring lanes share their rows and their columns in pairs. That halves the turns in which
// shared memory serves a warp's 16-byte loads, and gains four points for doubles.
inline constexpr int paired_lanes = 2;

// Steps in a tile, times the lanes of a warp. With more, compilers for wide waves load so far ahead
// that only one wave fits in the registers.
inline constexpr int dot_lane_steps = 512;
inline constexpr int least_dot_depth = 2;
inline constexpr int dot_stages = 3;
// Without a pipeline, other blocks must fit beside this one to hide its waits.
inline constexpr int unpipelined_blocks = 3;
// Threads copy whole sectors along the sum, and no more: a warp then falls on different banks.
inline constexpr int sector_bytes = 32;

// For addresses, counters and a step's operands.
inline constexpr int dot_reserved_registers = 24;
// For a small tile. Left to itself ptxas aims at 64, and spills addresses that are worked out as it
// copies. With floats it then loads too late: 114% for 256 x 256 on an H200, and 126% with these.
inline constexpr int small_tile_registers = 128;
// For a large tile of bytes, which needs just so many. Saying so gains 0.6% on an H200.
inline constexpr int packed_tile_registers = 128;

// Small tiles have about this share of the speed of large ones, in tenths.
inline constexpr int64_t small_tile_speed_tenths = 6;
// Small blocks for each multiprocessor that a sum is cut for, if there are fewer than half as many.
inline constexpr int64_t small_blocks_wanted = 8;
// A shorter sum ends sooner than a second kernel starts.
inline constexpr int64_t longest_whole_sum = 1024;
inline constexpr int64_t least_tiles_in_a_part = 8;
inline constexpr int dot_partials_a_thread = 8;

}  // namespace heddle::thresholds
