// What the plans that use shared tiles have in common.
#pragma once

#include <optional>
#include <string>

#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/plan.h"

namespace heddle {

// The nest's counters as axes, with nothing decided yet.
ir::Plan plan_over(const Nest& nest);

// Routes the stream through a new tile of `cell`, by default the array's.
void give_tile(ir::Stream& stream, int dimensions, ir::Names& names, ir::Type cell = {});

// Lanes of which `across` neighbours lie along the axis `fast`, and the rest along `slow`.
ir::Digits lanes_along(int fast, const ir::Expr& across, int slow, const ir::Expr& threads);

// Whether a cell can be copied asynchronously to a place of each lane's own.
bool copies_anywhere(const ir::Type& cell, const Target& target);

// Declares an int in the launcher.
ir::Expr chosen_by_launcher(const std::string& name, const ir::Expr& value, ir::Block& launcher,
                            ir::Names& names);

// `exists ? cell : fill`, as in zero padding, where the address and the fill are harmless to work
// out whatever the test says.
struct GuardedLoad {
  ir::Expr exists;
  ir::Load cell;
  ir::Expr fill;
};
std::optional<GuardedLoad> as_guarded_load(const ir::Expr& value);

// Where a thread fills several neighbouring vectors, as with x, y, z fields, they get a tile. The
// stream must be stored whole and be its array's only stored one. All of a block's threads must
// meet, so the nest has one loop.
ir::Plan with_staged_stores(ir::Plan plan, int block_threads, const KernelSite& site);

}  // namespace heddle
