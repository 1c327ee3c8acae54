// How the loops that a thread must walk in order move through memory.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/nest.h"
#include "generator/parallelize/nests/carry_cells.h"

namespace heddle {

// Cells of which each step is sure to use one, which no other step of the walk stores before it.
struct WalkStream {
  ir::Var array;
  ir::Expr subscript;
  bool is_loaded = false;      // The step needs what the cell held before the walk.
  bool is_stored = false;      // By every step.
  bool follows_steps = false;  // Its cells lie closer from step to step than from row to row.
  int64_t looks_back = 0;      // Steps also load what up to this many before them stored.
};

struct RowWalk {
  FramedLoop framed;
  std::vector<WalkStream> streams;
};

struct WalkPlan {
  std::vector<RowWalk> walks;   // One for each loop of the nest's body, in order.
  std::vector<ir::Expr> tests;  // For the launcher: no stream that is stored stands still.
};

// The most steps that a walk may look back. It must be longer than that.
inline constexpr int64_t furthest_look_back = 4;

// For a rectangular nest whose body has loops of one length for all rows, with none inside them.
// One must be a recurrence, and gain from being staged.
std::optional<WalkPlan> plan_walks(const Nest& nest);

// The stream's subscript `back` steps earlier.
ir::Expr earlier_subscript(const WalkStream& stream, const ir::ForLoop& loop, int64_t back);

}  // namespace heddle
