// What the passes that tile a Dot ask of the nest around it.
#pragma once

#include "ir/stmt.h"

namespace heddle {

// What one iteration of the nest runs.
struct DotParts {
  ir::Block before;
  ir::Dot dot;
  ir::Block after;
  ir::SourceLocation location;
};
DotParts parts_around_dot(const ir::Block& body);  // One of its statements is a Dot.

// The dot as a sweep with `update`, the Reduce that its own update is.
ir::Stmt sweep_of(const ir::Dot& dot, const ir::Reduce& update);

// The Min or Max of a bound of the sum, while `counter` goes from `first` to `last`. It moves one
// way, so that is at an end.
ir::Expr widest_bound(const ir::Expr& bound, ir::BinaryOp widest, const ir::Var& counter,
                      const ir::Expr& first, const ir::Expr& last);

}  // namespace heddle
