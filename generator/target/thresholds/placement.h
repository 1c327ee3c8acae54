// For deciding which loops make a kernel, and what memory it may take.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::thresholds {

// The guard tests each pair of arrays, so it grows with the square of this.
inline constexpr size_t most_fused_nests = 8;

// A loop this short is written out or kept in registers, and is no reason to split.
inline constexpr int64_t unsplit_trips = 8;

// The host ends a loop of so many trips, which touches no memory, sooner than it could launch one.
inline constexpr int64_t most_launcher_trips = 256;

// A scattered load can be mended by a shared tile or a cache; a scattered store cannot.
inline constexpr int64_t store_weight = 4;
inline constexpr int64_t inner_access_weight = 16;  // For each loop around it,
inline constexpr size_t deepest_weighed = 8;        // up to so many.

// Neighbours this close still share sectors, or cache lines.
inline constexpr int64_t widest_close_stride = 4;

// Among constant bounds, a shorter loop walks a record's fields rather than a tile.
inline constexpr int64_t least_constant_tile = 8;

// The pool keeps this memory, and a program that fitted the card before must still fit.
inline constexpr int64_t most_expanded_bytes = int64_t{1} << 30;

// One thread makes about so many accesses in the time of a launch.
inline constexpr int64_t touches_for_a_launch = 128;

inline constexpr int64_t most_local_bytes = 32 << 10;  // For a thread. Above this, arrays move,
inline constexpr int64_t kept_local_bytes = 4 << 10;   // until so little is left.
inline constexpr int64_t moved_local_bytes = 1 << 30;

// Of scratch for a strip of a loop. Less would stay in the cache too, but take more launches.
inline constexpr int64_t delayed_bytes = 16 << 20;
inline constexpr int64_t election_bytes = 16 << 20;

// Of a linear recurrence. Each part works out the square of so many gains.
inline constexpr size_t most_states = 4;
// A part's length over their number. One thread's leap takes about as long as so many steps.
inline constexpr int64_t steps_a_leap = 9;
inline constexpr double most_cancellation = 16;  // Of what a leap has magnified.

inline constexpr int measuring_threads = 256;
inline constexpr int measuring_lanes_a_row = 8;  // That share an inner loop, as along a sparse row.

// A kernel's parameters are limited to 4 KiB.
inline constexpr size_t most_stride_names = 8;
// nvcc may write out a loop of so many trips unasked.
inline constexpr int64_t most_trips_nvcc_unrolls = 64;

// A view of so many axes, as of images in a batch, gets a variant for each that may be the finest.
inline constexpr size_t most_view_axes = 4;

}  // namespace heddle::thresholds
