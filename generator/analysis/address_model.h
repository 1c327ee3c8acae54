// Bank conflicts in shared memory, from the address of each lane in each warp of a block.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "generator/analysis/shared_accesses.h"
#include "generator/target/target.h"

namespace heddle {

// The offset of a lane that is switched off.
inline constexpr int64_t idle_lane = -1;

// How many turns the busiest bank needs when each lane moves `bytes` at its offset. 1 is no
// conflict. Lanes are served in phases, each of as many as fill the banks once.
int conflict_degree(std::span<const int64_t> lane_offsets, int bytes, const Target& target);

// The worst of an access to a row-major array with these extents, or nothing if that depends on
// values that are known only at run time.
std::optional<int> conflict_degree(const SharedAccess& access, std::span<const int64_t> extents,
                                   int cell_bytes, const Target& target);

}  // namespace heddle
