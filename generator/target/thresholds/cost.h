// The cost model's numbers, fitted to times on an H200. bench/predictions shows how well they fit.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::thresholds {

// A candidate displaces one that its planners rank higher only by more than the model's usual
// error.
inline constexpr double sure_gain = 1.5;

// Sizes that nobody has given are large enough for this many iterations in all, so that no cache
// holds the arrays. Those of windows, strides and offsets are small.
inline constexpr double typical_iterations = 1 << 28;
inline constexpr int64_t typical_window = 3;
inline constexpr int64_t wide_window = 15;
inline constexpr double guessed_trips = 32;  // Of a loop whose length depends on data.
// Tried in search of sizes that pass a launcher's test.
inline constexpr auto trial_sizes = std::to_array<int64_t>(
    {1, 2, 3, 4, 5, 7, 8, 16, 32, 64, 128, 256, 1024, 4096, 16384, 65536, 262144, 1048576});

// Limits overlap, but not perfectly: the time is their norm of this order.
inline constexpr double overlap_order = 4;

inline constexpr double launch_seconds = 4e-6;
inline constexpr double block_seconds = 0.6e-9;    // Blocks start no faster, on the whole card.
inline constexpr double memory_seconds = 0.55e-6;  // From a load to its value, on a busy card.
inline constexpr double cache_seconds = 0.15e-6;
inline constexpr double local_seconds = 0.02e-6;
// From one of a thread's instructions to its next, unless it has several iterations at once.
inline constexpr double dependent_clocks = 6;
inline constexpr double independent_clocks = 1.5;
inline constexpr double shuffle_clocks = 30;

inline constexpr int memory_sector_bytes = 32;
inline constexpr int cache_line_bytes = 128;       // A multiprocessor serves one in a clock,
inline constexpr double cache_bytes_a_clock = 28;  // and gets these from the shared cache.
inline constexpr double useful_cache_share = 0.5;
inline constexpr double atomic_sector_cost = 4;  // In sectors that are loaded.
inline constexpr int most_resident_blocks = 32;

// What compilers do unasked: they write out a loop this short, start the loads of so many trips of
// another at once, and keep no more words than this in flight.
inline constexpr double longest_written_out = 32;
inline constexpr double trips_in_flight = 8;
inline constexpr double most_words_in_flight = 32;

// In instructions.
inline constexpr double thread_start_cost = 25;  // For each parallel loop: its counter and bounds.
inline constexpr double access_cost = 2;         // With its address.
inline constexpr double integer_cost = 1.5;      // Half of the lanes take no integers.
inline constexpr double conversion_cost = 2;
inline constexpr double constant_division_cost = 4;
inline constexpr double integer_division_cost = 20;  // For each word of its type.
inline constexpr double short_function_cost = 9;     // A float's quotient, root or exponential.
inline constexpr double long_function_cost = 25;
inline constexpr double combining_cost = 3;  // For each halving of a team.

}  // namespace heddle::thresholds
