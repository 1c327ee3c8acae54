// Loops over the points of a tile, and how a layout gives them to a block's threads.
//
// Until then they have Binding::Team and count from 0. There is one for each digit of the layout's
// lanes, and the innermost has the fastest.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/nest.h"
#include "ir/layout.h"
#include "ir/names.h"

namespace heddle {

// Those that share a tile's points.
struct Threads {
  ir::Expr number, count;
};

// The kernel's threads from `first` on. `thread` numbers them all.
Threads threads_from(int first, const ir::Expr& thread, const ir::Kernel& kernel);

// The statement's Team loops, which may be none.
Nest points_in(const ir::Stmt& stmt);

// The cell that a Store copies, or the first of those that it packs into a word.
std::optional<ir::Load> cell_copied_by(const ir::Stmt& stmt);

// Whether the loops' bounds are all constants.
bool is_fixed(const Nest& points);

// A thread's first point along each of the loops.
std::vector<ir::Expr> first_point(const ir::Layout& layout, const Threads& threads);

// For fixed points: loops whose counters are how far each pass lies from a thread's first point.
ir::Block in_passes(const Nest& points, const ir::Layout& layout);

// Has each thread run the body for its own points.
ir::Block on_threads(const Nest& points, const ir::Layout& layout, const Threads& threads,
                     ir::Names& names);

}  // namespace heddle
