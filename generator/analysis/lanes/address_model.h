// Bank conflicts in shared memory, from the address of each lane in each warp of a block.
//
// Each thread's subscripts are a known part plus a shift that all threads share. That covers every
// warp, and every trip of a loop whose counter only shifts the lanes; other loops of constant
// length are followed trip by trip. bench/README.md compares the model with a card's counters.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "generator/analysis/lanes/lane_accesses.h"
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

struct Conflict {
  int degree = 1;
  std::vector<int64_t> offsets;  // Of the fullest warp with that degree. Empty if they are unknown.
};

// The worst of an access to a row-major array with these extents, or nothing if that depends on
// values that are known only at run time.
std::optional<Conflict> conflict_of(const LaneAccess& access, std::span<const int64_t> extents,
                                    const Target& target);

using Extents = std::vector<int64_t>;
std::map<std::string, Extents> shared_arrays_in(const ir::Block& body);

}  // namespace heddle
