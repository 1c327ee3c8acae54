// Bank conflicts in shared memory, from the address of each lane in each warp of a block.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "generator/analysis/lanes/shared_accesses.h"
#include "generator/target/target.h"

namespace heddle {

// The offset of a lane that is switched off.
inline constexpr int64_t idle_lane = -1;

// The lanes that shared memory serves together, out of `lanes`: as many as fill the banks once.
std::vector<std::vector<int>> phases_of(int lanes, int bytes, bool is_store, const Target& target);

// How many turns the busiest bank needs in a phase when each lane moves `bytes` at its offset. 1 is
// no conflict.
int conflict_degree(std::span<const int64_t> lane_offsets, int bytes, const Target& target,
                    bool is_store = false);

// The worst of an access to a row-major array with these extents, or nothing if that depends on
// values that are known only at run time.
std::optional<int> conflict_degree(const SharedAccess& access, std::span<const int64_t> extents,
                                   int cell_bytes, const Target& target);

}  // namespace heddle
