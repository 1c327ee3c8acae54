// Windows: inner loops that walk the same cells as a parallel loop, as `k` does in x[2 * i + k].
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "generator/analysis/nest.h"

namespace heddle {

struct WindowLoop {
  ir::ForLoop loop;
  size_t axis = 0;       // Of the parallel loop that it moves with.
  bool overlaps = true;  // Neighbouring iterations may share cells.
  bool slides = false;   // The next iteration's cells are this one's, a fixed few steps on.
};

// Whether the nest has inner loops, and its iterations share no result.
bool has_only_own_loops(const Nest& nest);

// Clamps and wraps around the sum of the two counters make no difference. A stride that is not
// known to be short counts only in a window of several dimensions, since alone it is a matrix's
// pitch.
std::vector<WindowLoop> window_loops(const Nest& nest);

// Whether the loop's length is known, and so short that a thread writes its steps out.
bool is_short_window(const ir::ForLoop& loop);

// Roughly the block's instructions, once those loops are written out.
int64_t written_out_size(const ir::Block& block);

// A loop over a window that moves with the `counters` then counts from a fixed start.
ir::ForLoop from_fixed_start(ir::ForLoop loop, const ir::VarSet& counters);

// Whether neighbouring threads, with an iteration each, would read neighbouring windows.
bool has_window_along_threads(const Nest& nest);

// The whole number, other than 0, by which `unit` gives the value.
std::optional<int64_t> multiple_of(const Polynomial& value, const Polynomial& unit);

// The loops inside the block, one for each counter. Nothing if namesakes have different bounds.
std::optional<std::vector<ir::ForLoop>> distinct_loops_in(const ir::Block& block);

}  // namespace heddle
