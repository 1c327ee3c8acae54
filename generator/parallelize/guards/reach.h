// Finds the least and greatest subscript of arrays whose spans the launcher knows only loosely.
//
//   for t: for d: .. table[ids[t] * dim + d]    =>    parallel t: least: ids[t] * dim
//                                                                 greatest: ids[t] * dim + dim - 1
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "generator/parallelize/guards/launch_guard.h"

namespace heddle {

struct MeasuredArray {
  ir::Var span;  // In the guard.
  LooseSpan loose;
  ir::Var first, last;  // Subscripts. Where the array is not touched, `first` is the greater.
};

// A guard that asks of loose spans.
struct LooseGuard {
  ir::Expr exact, loose;  // Its conditions that do not, and those that do.
  ir::Block kernels, otherwise;
  std::vector<MeasuredArray> arrays;
  ir::Block start;  // Declares each first and last.
  // Reduces into those, with no other effect. Loops are Parallel where they can be, and the
  // outermost all are. It may run where `exact` holds. Nothing if the subscripts cannot be had much
  // sooner than by running in order.
  std::optional<ir::Block> walk;
};

// Replaces each such guard of the launcher.
ir::Program rewrite_loose_guards(
    ir::Program program, const Target& target,
    const std::function<ir::Block(const LooseGuard&, ir::Names&)>& rewriter);

}  // namespace heddle
