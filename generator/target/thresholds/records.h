// Records that pass through shared tiles. Shares are of copy speed, on an H200.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::thresholds {

// A thread takes as many records as bring its block's tiles to this, so that enough is in flight.
inline constexpr int record_block = 128;
inline constexpr int record_tile_bytes = 8 * 1024;
inline constexpr int most_records_a_thread = 8;
// Larger records get smaller blocks, down to this many, so that several share a multiprocessor.
inline constexpr int most_record_tile_bytes = 32 * 1024;
inline constexpr int least_tile_records = 32;
// With less work than this, the nest's inner loops need threads too.
inline constexpr int64_t least_tiled_records = 4096;
// Where other loops lie around the records' own, it must fill a good part of a tile.
inline constexpr int64_t least_records_a_row = 64;

// The steps of one thread's loops, beyond which it would hold its tile for too long.
inline constexpr int64_t most_record_steps = 4096;
inline constexpr int64_t most_unrolled_record_steps = 512;
inline constexpr size_t most_record_accesses = 512;
// Loads that pass the tiles by, for each byte that does not. Beyond it, a dot's tiles are faster.
inline constexpr int64_t most_loads_a_record_byte = 2;

// For a softmax of 3 or 17 floats a tile gives 89%, and teams 41-58%. Past this, teams are faster.
inline constexpr int longest_staged_row = 40;
// Of the tiles that the launcher divides among such rows.
inline constexpr int row_tile_bytes = 16 * 1024;
inline constexpr int most_longest_rows_a_tile = 64;
inline constexpr int least_row_tile_cells = 1024;

// Up to this much of an array, a thread's own vectors still share cache lines with its neighbours'.
inline constexpr int most_unstaged_record_bytes = 64;

// Loaded records of whole vectors are padded only if they have a multiple of this many. A fill with
// gaps costs more than a few lanes on one bank: 4 x 4 products reach 99% without them, and 90%
// with.
inline constexpr int padded_record_vectors = 8;

// Records of a line may lie so many times their length apart, or each cover so many of the others.
inline constexpr int64_t sparsest_line = 2;
inline constexpr int64_t most_overlap = 3;

// Of all the tiles that turn a nest's lines. With twice as much, bytes reach 65% in place of 74%.
inline constexpr int turning_tile_bytes = 16 * 1024;
inline constexpr int turning_block = 128;
inline constexpr int least_turning_points = 64;
// Smaller planes of a batch would leave most of a block idle, and the cache turns them as well.
inline constexpr int64_t least_turned_plane = 1024;
inline constexpr int turning_padding_share = 4;  // Padding may add one part in so many.

}  // namespace heddle::thresholds
