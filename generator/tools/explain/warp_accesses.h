// Finds each place where a finished kernel touches global or shared memory, and what the lanes of
// one warp address there. A condition that is not known at compile time switches no lane off.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "generator/tools/explain/lane_values.h"
#include "generator/tools/explain/report.h"
#include "ir/stmt.h"

namespace heddle::explain {

struct WarpAccess {
  AccessSite site;
  ir::Var array;
  ir::SourceLocation location;  // Of its statement.
  int alignment = 0;            // In bytes, of each lane's address.
  LaneValue cell;
  std::vector<bool> is_active;
};

struct WarpAccesses {
  std::vector<WarpAccess> all;
  std::set<std::string> varying;  // The variables that may differ from lane to lane.
};

// Lists the accesses to pointers and to the arrays named in `shared`, in the order of the text.
WarpAccesses warp_accesses(const ir::Block& body, const std::set<std::string>& shared,
                           LaneModel& model, const Target& target);

}  // namespace heddle::explain
