// Bank conflicts in shared memory, from the address of each lane of a block's first warp. Loops
// are taken at their first iteration and conditions as true, since those shift all lanes alike or
// only switch lanes off.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "generator/target/target.h"
#include "ir/stmt.h"

namespace heddle {

// How many turns the busiest bank needs when each lane moves `bytes` at its offset. 1 is no
// conflict.
int conflict_degree(std::span<const int64_t> lane_offsets, int bytes, const Target& target);

struct SharedAccess {
  std::vector<std::vector<int64_t>> lane_subscripts;
  int cells = 1;  // That one lane moves at once.
};

// The accesses in `kernel` to the shared `array`, but for any whose subscripts depend on data.
std::vector<SharedAccess> shared_accesses(const ir::Block& kernel, const ir::Var& array,
                                          const Target& target);

// Of an access to a row-major array with these extents.
int conflict_degree(const SharedAccess& access, std::span<const int64_t> extents, int cell_bytes,
                    const Target& target);

}  // namespace heddle
