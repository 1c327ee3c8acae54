// What bounds the time of an analysis. Past a budget the answer is the cautious one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::thresholds {

// Counted in isl's own operations, so that the answer is the same on every machine.
inline constexpr unsigned long dependence_operations = 200'000;
inline constexpr unsigned long reordering_operations = 1'500'000;
inline constexpr unsigned long refill_operations = 6'000'000;
inline constexpr size_t most_events_at_any_size = 16;  // Accesses to an array that may be refilled.

// A condition that fails wherever every loop has so many trips is of no use.
inline constexpr int trips_of_use = 4;
inline constexpr int most_size_trials = 96;  // In search of sizes that meet it.

inline constexpr int most_restatements = 3;  // Of one region, one inside the other.

// Each pivot makes three statements of one.
inline constexpr size_t most_pivots = 2;
inline constexpr size_t most_reordered_statements = 24;

// Each pair of accesses is a question for isl.
inline constexpr size_t most_split_stores = 16;

inline constexpr size_t most_limits = 3;  // For one side of one counter; each multiplies the work.

// Past these, an expression stays one factor: terms cannot multiply without end, and coefficients
// cannot overflow.
inline constexpr size_t most_polynomial_terms = 64;

inline constexpr int most_readable_nodes = 64;

// A chain of `!=` tests doubles the places at every link.
inline constexpr size_t most_conflict_places = 8;
// Each pair is a question for isl, and each branch may be walked several times.
inline constexpr size_t most_conflict_accesses = 256;
inline constexpr int most_conflict_statements = 4096;

// Of a value that is written out in the place of its variable. A chain of variables that each use
// the last one twice would double at every link, and so would a chain of clamps.
inline constexpr int most_value_nodes = 128;
inline constexpr int most_recomputed_nodes =
    1024;                                       // Of a carried value; a chain of them doubles too.
inline constexpr size_t most_test_effects = 4;  // Each can double the size of a loop's condition.

inline constexpr size_t most_fact_cases = 64;     // Of a disjunction of facts about integers.
inline constexpr size_t most_bound_options = 16;  // That a tile's bound chooses between.
inline constexpr size_t most_written_boxes = 64;  // Of a local array's cells.
inline constexpr int most_offset_nodes = 16;      // Of a variable that is looked through, there.
inline constexpr int64_t most_rolled_copies = 64;
inline constexpr int64_t most_partial_sums = 32;

// Over all loops of a kernel. Past this, the lanes' addresses are left unknown.
inline constexpr int64_t most_trips_followed = 2048;

// A footprint's loop that lacks one of its ways out is abandoned after this many trips.
inline constexpr int64_t most_speculated_trips = int64_t{1} << 24;

}  // namespace heddle::thresholds
