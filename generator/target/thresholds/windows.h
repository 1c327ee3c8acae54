// For nests whose inner loops walk windows. Shares are of copy speed, on an H200.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::thresholds {

// Cells from one result's window to the next, and from one of its steps to the next. Past these, a
// constant is more likely a matrix's pitch.
inline constexpr int64_t widest_window_stride = 4;
inline constexpr int64_t widest_dilation = 16;

// Pools are mostly of 2, 3 or 4, and filters of 3, 5 or 7.
inline constexpr std::array likely_window_lengths = {2, 3, 4, 5, 7};
// A thread writes out a window of up to so many steps a side, and in all.
inline constexpr int64_t longest_unrolled_window = 8;
inline constexpr int64_t most_unrolled_steps = 128;
// In instructions, of which a call or a division counts for several.
inline constexpr int64_t largest_version_size = 2048;
inline constexpr int64_t long_operation_size = 10;
// Where threads run along channels, each has weights of its own: 7 x 7 took 181 registers.
inline constexpr int64_t largest_outer_version_size = 128;
// Cells that slide through a thread's registers.
inline constexpr int64_t shortest_line = 3;
inline constexpr int64_t longest_line = 17;

// A stencil uses single loads, and a thread takes several rows and planes.
inline constexpr int stencil_block = 256;
inline constexpr int stencil_rows = 4;
inline constexpr int stencil_planes = 2;
inline constexpr int sliding_rows = 8;
// With so many loads of each array, a thread takes more rows and prefetches them. That gains ten
// points for a 5 x 5 filter, and loses 14 for five points.
inline constexpr int64_t least_dense_loads = 16;
inline constexpr int dense_stencil_rows = 16;
// A thread's tile is halved until its code is no larger.
inline constexpr int64_t largest_stencil_size = 1700;
// A thread takes a word's worth of narrow cells from each row. Sobel's filter on bytes has 37% with
// one column, 45% with two and 51% with four. With fewer loads than these, vectors do better.
inline constexpr int stencil_row_bytes = 4;
inline constexpr int narrow_stencil_rows = 8;
inline constexpr int64_t least_narrow_stencil_loads = 5;
// A stencil that loads no more than this has registers for more rows. Five points have 83% with
// four rows, 86% with eight, and 82% with ten.
inline constexpr int small_stencil_bytes = 36;
inline constexpr int small_stencil_rows = 8;
// Planes of a small window may be small too, and rows that are left over take a thread each.
inline constexpr int small_window_rows = 6;
inline constexpr int small_stencil_rows_a_plane = 5;
// Left to itself, the compiler saves registers on a tile of planes by waiting between its loads:
// 72%, and 83% when it is granted these. Stencils that load more would spill.
inline constexpr int plane_registers = 64;
inline constexpr int unspilled_stencil_bytes = 32;

// A star that reaches over so many planes walks along them, where its lines fit in registers: 25
// points have 59%, and 46% in tiles. Seven points have 57%, and 73% in tiles.
inline constexpr int64_t least_walked_planes = 5;
inline constexpr int64_t most_walked_cells = 24;
inline constexpr int walking_rows = 4;  // 55% with two, and 57% with six.
// Warps take neighbouring rows of a strip, and so share them in the cache: 55% without.
inline constexpr int walking_strip = 32;
// Walks are as long as still gives the card threads for two turns.
inline constexpr int shortest_plane_walk = 8;
inline constexpr int longest_plane_walk = 40;

// A thread's results along a row of a halo tile. An odd number keeps the threads on different
// banks.
inline constexpr int halo_results = 7;
// So many where a light window moves a cell at a time: four taps have 67%, and 46% with seven.
inline constexpr int light_halo_results = 15;
// A window along one axis gets a tile of one row, and any other a nearly square one.
inline constexpr int halo_line_threads = 128;
inline constexpr int halo_square_threads = 8;
inline constexpr int halo_square_block = 256;
// Room for windows of run-time length, which is halved until the tiles fit.
inline constexpr int longest_halo_line = 1024;
inline constexpr int longest_halo_side = 32;
inline constexpr int least_halo_side = 16;
inline constexpr int most_halo_bytes = 44 * 1024;  // Which leaves room for padding.
// Two lines have 33% in this much, and 23% in more, since fewer blocks then share a multiprocessor.
inline constexpr int halo_line_bytes = 20 * 1024;
inline constexpr int least_halo_line = 128;
inline constexpr int halo_copying_lanes = 32;  // Along each row.
// Rows up to these would leave most of a tile's threads idle.
inline constexpr int short_halo_line = 112;
inline constexpr int short_halo_square = 28;

}  // namespace heddle::thresholds
