#pragma once

#include <optional>
#include <vector>

#include "generator/parallelize/reductions/wide_form.h"
#include "ir/names.h"

namespace heddle {

// One thread's share of a reduction: a variable for each cell and, where one iteration wins, one
// for that iteration's rank. A float sum or product has those of its wide form too.
class Accumulator {
 public:
  Accumulator(ir::Reduce reduce, ir::Names& names);

  const std::vector<ir::Var>& state() const { return state_; }
  bool serves(const ir::Reduce& reduce) const { return reduce.cells == reduce_.cells; }

  // Whether iterations, and then threads, must be taken in the C's order.
  bool needs_order() const;

  // Declares the state, as if no iteration had run.
  ir::Block start() const;
  ir::Block add(const ir::Reduce& update) const;
  // Takes in the state of a later thread.
  ir::Block merge(const std::vector<ir::Expr>& other) const;
  // Combines the state into the cells. Where that would change nothing they are not touched, since
  // the C may not have touched them either.
  ir::Block finish() const;

 private:
  ir::Block append_run(const ir::Expr& value, const ir::Expr& history) const;
  ir::Expr has_winner() const;
  ir::Block take_if(const ir::Expr& is_candidate, const std::vector<ir::Expr>& values) const;

  ir::Reduce reduce_;
  std::optional<WideForm> wide_;
  std::vector<ir::Var> state_;
};

}  // namespace heddle
