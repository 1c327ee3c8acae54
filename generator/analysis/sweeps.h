// Questions about sweeps: the loops inside a nest's body that a team of threads may share.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "generator/analysis/nest.h"
#include "ir/uses.h"

namespace heddle {

const ir::ForLoop* as_sweep(const ir::Stmt& stmt);
bool holds_sweep(const ir::Block& block);

// Whether the statement is, or holds, a Seldom loop and no sweep.
bool is_seldom(const ir::Stmt& stmt);

// The statement as a Seldom loop that threads may share, if it is one.
const ir::ForLoop* as_seldom_sweep(const ir::Stmt& stmt);

// The sweep that is all of another's body, if there is one.
const ir::ForLoop* sweep_directly_in(const ir::ForLoop& loop);

// Whether one thread ends this loop sooner than a team could pass its values around.
bool is_too_short_to_share(const ir::Stmt& stmt);

// Variables from outside the loop that are targets of its Assign statements.
ir::VarSet carried_vars(const ir::ForLoop& loop);

// Whether the ForLoop is parallel with no assumption, which a finished guard could no longer test.
// It stands inside the loops `around`.
bool is_surely_parallel(const ir::Stmt& loop, const std::vector<ir::ForLoop>& around = {});

// Whether the block changes memory other than through Reduce.
bool writes_memory(const ir::Block& block);

// Bytes an iteration that would be scattered if neighbouring threads shared `loop`. Accesses in
// inner loops count many times, and `depth` more loops lie around.
int64_t scattered_bytes(const ir::ForLoop& loop, int depth);

// The deepest sweep, which decides how large a team should be.
struct MainSweep {
  std::vector<ir::ForLoop> loops;  // The nest's, those between, and the sweep itself.
  ir::Expr length;                 // Its most trips, if the launcher can tell.
  ir::Expr work;  // Those, times the most trips of the loops between, as far as it can tell.
  int cells = 1;  // Iterations that keep one thread's loads busy.
};

MainSweep main_sweep(const Nest& nest);

// The most trips of a loop at the top of the nest's body, for the launcher. Empty if unknown.
ir::Expr most_trips_in(const Nest& nest, const ir::ForLoop& loop);

// The nest is rectangular, and the launcher knows the most trips of the sweeps atop its body.
bool can_split(const Nest& nest);

// How often the body of a rectangular nest runs, and which of those runs this is.
ir::Expr iteration_count(const Nest& nest);
ir::Expr iteration_number(const Nest& nest);

}  // namespace heddle
