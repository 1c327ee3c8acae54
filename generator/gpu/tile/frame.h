// Numbers the iterations of a box that lie outside a smaller box in it, so that threads can share
// them without gaps.
#pragma once

#include <vector>

#include "ir/names.h"
#include "ir/stmt.h"

namespace heddle {

// Of `count` iterations from `begin`, the smaller box has `covered` from `start` on.
struct FrameSide {
  ir::Var counter;
  ir::Expr begin, count;
  ir::Expr start, covered;
};

using Frame = std::vector<FrameSide>;  // From the outermost.

ir::Expr size_of(const Frame& frame);

// Declares the counters of the iteration with this number, which is less than the frame's size.
ir::Block iteration_in(const Frame& frame, const ir::Expr& number, ir::Names& names);

}  // namespace heddle
