// Spreads sweeps that fit a team's registers. Each thread takes the same few iterations of every
// sweep, so a cell is loaded once, and only its last value is stored.
//
//   team c: s += x[c]        =>  unrolled k: x_held[k] = x[first + k * stride]
//   team c: y[c] = x[c] / s      unrolled k: s += x_held[k]
//                                unrolled k: y[first + k * stride] = x_held[k] / s
#pragma once

#include <vector>

#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/plan.h"

namespace heddle {

// Whether a thread's registers lie further apart than its neighbours, and so span the whole row.
bool is_held(const ir::Plan& plan);

class HeldRow {
 public:
  explicit HeldRow(KernelSite& site);

  ir::Block prologue() const;
  // The place in the row of the iteration in hand.
  ir::Expr rank() const { return first_ + slot_ * stride_; }
  // Is given the sweeps in order.
  ir::Block spread(const ir::ForLoop& sweep);

 private:
  // Numbers the plan's streams, so that those of one row's cells in several sweeps are equal.
  size_t row_of(const ir::Stream& stream) const;
  ir::Expr is_past_end(const ir::Expr& slot) const;
  ir::Stmt for_own_cells(const ir::ForLoop& sweep, const ir::Block& work, bool may_be_cut) const;
  ir::Block prefetches(const ir::ForLoop& sweep) const;
  void load_in_batches(const ir::ForLoop& sweep, ir::Block& work, ir::Block& code) const;

  KernelSite& site_;
  const ir::Plan& plan_;
  const ir::Digit& cells_;
  std::vector<ir::Stream> streams_;  // Those that are held whole.
  std::vector<ir::Var> registers_;   // For each of them.
  ir::Expr stride_;
  ir::Var first_, left_, slot_;
};

}  // namespace heddle
