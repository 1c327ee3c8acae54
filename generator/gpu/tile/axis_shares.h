// Takes the divisions of a fill out of its cells. Where several loops were made one, as in a
// convolution, each subscript and each test of a border is a share of the row plus one of the step.
//
//   for each cell: x[f(column) + g(step)]   =>   before all tiles: f for each of a thread's columns
//                                                in each tile: g for one step a lane, then shuffled
#pragma once

#include "generator/gpu/tile/tile_loops.h"

namespace heddle {

struct SharedFill {
  ir::Block setup;  // Before the loop over tiles,
  ir::Block code;   // and in it.
};

// As on_threads, for fixed points of two loops whose body is one Store. `outer` is the loop over
// tiles directly around them, if there is one.
SharedFill with_axis_shares(const Nest& points, const ir::ForLoop* outer, const ir::Layout& layout,
                            const Threads& threads, int warp_lanes, ir::Names& names);

// Whether the value holds divisions for those to take out.
bool has_digits(const ir::Expr& value);

}  // namespace heddle
