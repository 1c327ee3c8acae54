// How the loops that a thread must walk in order move through memory.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/nest.h"
#include "ir/names.h"
#include "ir/plan.h"

namespace heddle {

// Cells of which each step is sure to use one, which no other step of the walk stores before it.
// They count as loaded if a step needs what its cell held before the walk.
struct WalkStream {
  ir::Stream cells;
  bool follows_steps = false;  // They lie closer from step to step than from row to row.
};

struct Walks {
  Nest nest;                        // With special first steps taken out of their loops.
  std::vector<ir::ForLoop> loops;   // Those of its body, whose axes follow the nest's.
  std::vector<WalkStream> streams;  // Of all the loops.
  std::vector<ir::Expr> tests;      // For the launcher: no stream that is stored stands still.
};

// For a rectangular nest whose body has loops of one length for all rows, with none inside them.
// One must be a recurrence, and gain from being staged.
std::optional<Walks> find_walks(const Nest& nest, ir::Names& names);

}  // namespace heddle
