// How threads share rows, columns and whole arrays. Per cents are of copy speed, on an H100.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::thresholds {

// Rows in registers. Their loads are single, and a loop leaves at its first cell past the end,
// since a test around each cell costs a register for every few. In a long row only the last warp
// needs even that, so the others have loops of their own.

// Of each thread. A softmax of 1000 got 88% with 8, and 98% with 16.
inline constexpr int brief_row_words = 16;
// Teams within a warp. With 16 lanes a softmax of 64 got 60%, and with 8 lanes 78%.
inline constexpr int tiny_row_lanes = 8;
inline constexpr int narrow_row_lanes = 16;
inline constexpr int narrow_row_cells = 8;
// Bytes are better read again as vectors: 60%, where holding them got 46%.
inline constexpr int least_held_bytes = 2;
// How far ahead a team prefetches. That took a norm of halves from 86% to 92%, and a scan from 67%
// to 79%. Rows of floats gained nothing.
inline constexpr int prefetch_bytes = 2 << 20;
// Past this a team waits too long for its sums: a softmax of 8000 got 82% on an H200, and 95% as a
// long row. A row that is read once then gains nothing over a team that strides along it.
inline constexpr int brief_row_threads = 256;
inline constexpr int narrow_teams_block = 128;  // As in the helper team_for().
// Of each thread of a long row, which leaves as many for a light body's other values.
inline constexpr int long_row_words = 32;
// Of a thread that holds a still longer row. More would leave too few threads to hide the
// arithmetic's latency, and with fewer the threads' reserves would take too large a share.
inline constexpr int longer_row_registers = 128;
// More threads hold fewer each, since not every compiler unrolls a longer loop.
inline constexpr int most_held_words = 50 * 1024;
// Cells that all rows share, which a thread of a long row loads at once. It has few neighbours to
// hide their latency behind.
inline constexpr int batch_cells = 4;

// Teams that stride along their sweeps. A row that outgrows the registers is read three times by a
// softmax, which allows 50%. With a block for each row the cache helps: 65% for 65,537 floats.

inline constexpr int streaming_team = 256;
// Of a sweep, for each thread: enough in flight to hide memory's latency. A scan's steps follow one
// another, so there more threads with fewer steps end a row sooner. It prefetches its next step,
// which gave rows of 1000 floats 99% in place of 85%.
inline constexpr int sweep_bytes = 64;
inline constexpr int scan_bytes = 32;
// Of each thread of a team that has a multiprocessor to itself. The printer unrolls by as many.
inline constexpr int vectors_in_flight = 8;
// Where data decides a sweep's length, as in a sparse row, a team still reads a whole sector.
inline constexpr int guessed_team = 8;
inline constexpr int guessed_teams_a_block = 16;
// One thread ends a loop this short sooner than a team could pass its values around.
inline constexpr int64_t most_unshared_trips = 4;
// A store and a load are saved, which pays for reading this many arrays once more.
inline constexpr size_t most_recomputed_inputs = 2;

// Sweeps that are cut into parts for the whole card.

// One team ends this many of its strides sooner than a second kernel starts.
inline constexpr int strides_worth_a_launch = 4;
// A scan's parts wait for one another, so whole rows win once they fill a third of the card.
inline constexpr int scan_share = 3;
// A block waits about as long for earlier parts as it works, so a scan's speed follows the bytes
// that a multiprocessor holds: 57% with 64 KiB, and 79% with 128.
inline constexpr int scan_threads = 256;
inline constexpr int scan_tile_bytes = 32 * 1024;
inline constexpr int scan_registers = 64;
// For long operations, and for the checks of range of a float sum, which spilled 32 bytes in 64.
inline constexpr int roomy_scan_registers = 80;
// From so many rows for each multiprocessor on, a scan that stores nothing is left to its thread.
inline constexpr int walked_scans = 32;
// Many short parts even out the end of a kernel. Parts are longer where each block first combines
// the results of an earlier sweep, and longest where it has bins to clear.
inline constexpr int streaming_waves = 16;
inline constexpr int combining_waves = 8;
inline constexpr int scattering_waves = 2;
// So are those of sweeps inside one another, whose many results would take long to combine.
inline constexpr int nested_waves = 2;
// Few teams combine the parts' results, so each should be quick about it.
inline constexpr int parts_a_thread = 4;
// A thread ends a shorter column sooner than two more kernels start.
inline constexpr int longest_whole_column = 128;
// One in so many of the card's threads keeps memory busy down columns, and those all fit at once.
// Columns are cut where they would occupy under half of them.
inline constexpr int column_share = 2;

}  // namespace heddle::thresholds
