// How much of a row fits in a team's registers.
#pragma once

#include <string_view>
#include <vector>

#include "generator/analysis/row_plan.h"
#include "generator/support/pass.h"
#include "generator/target/target.h"

namespace heddle {

// Whether a team keeps the stream in registers, to use it again or to have its loads in flight.
bool is_held(const RowStream& stream);
bool is_reused(const RowStream& stream);

struct Holding {
  std::string_view prefix;  // Of the names of its kernel and its constants.
  int cells = 0;            // Of each stream, in each thread.
  int threads = 0;          // The most in a team.
  int registers = 0;        // For each thread.
  int lanes = 0;            // That take turns along the row.
  bool is_long = false;     // Most of a team's warps have all their cells.
  bool prefetches = false;  // A later row, since too few of this one's bytes are in flight.

  int64_t capacity() const { return int64_t{cells} * threads; }
};

// By rising capacity. None where striding along the row is as good. Otherwise the row would be read
// again if `rereads`.
std::vector<Holding> holdings_for(const RowPlan& plan, bool rereads, const PassContext& context);

// For one part of a scan, each of whose iterations has `tile_bytes` of shared memory.
Holding holding_for_scan(const RowPlan& plan, int tile_bytes, const Target& target);

}  // namespace heddle
