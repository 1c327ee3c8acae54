// How much of a row fits in a team's registers.
#pragma once

#include <vector>

#include "generator/analysis/row_plan.h"
#include "generator/target/target.h"

namespace heddle {

// Whether a team keeps the stream in registers, to use it again or to have its loads in flight.
bool is_held(const RowStream& stream);
bool is_reused(const RowStream& stream);

struct Holding {
  int cells = 0;    // Of each stream, in each thread.
  int threads = 0;  // The most in a team.
  int resident_blocks = 1;

  int64_t capacity() const { return int64_t{cells} * threads; }
};

// By rising capacity. None where striding along the row is as good.
std::vector<Holding> holdings_for(const RowPlan& plan, const Target& target);

}  // namespace heddle
