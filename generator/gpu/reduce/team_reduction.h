#pragma once

#include <optional>

#include "ir/names.h"

namespace heddle {

// A reduction into variables of which each thread of a team has an equal copy, before the sweep and
// again after it. Threads start a sum from nothing, and a contest from the variables' values.
class TeamReduction {
 public:
  TeamReduction(ir::Reduce reduce, const ir::Type& rank_type, ir::Names& names);

  ir::Block start() const;

  // The block with this thread's updates. `rank` is the iteration's place in the C's order, and
  // `is_in_order` says that the thread meets its own iterations in that order.
  ir::Block update_in(const ir::Block& block, const ir::Expr& rank, bool is_in_order) const;

  // Waits for the whole team.
  ir::Block combine(ir::Names& names) const;

 private:
  ir::Block update(const ir::Reduce& update, const ir::Expr& rank, bool is_in_order) const;
  ir::Block elect(ir::Names& names) const;

  ir::Reduce reduce_;
  // The thread's share of a sum, or the rank of its leader. Equal integers need no rank.
  std::optional<ir::Var> own_;
};

}  // namespace heddle
