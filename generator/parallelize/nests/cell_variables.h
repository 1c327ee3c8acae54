// Keeps a cell that a loop updates in a variable instead.
//
//   c[i] *= beta                      sum = c[i] * beta
//   for p: c[i] += a[i][p]      =>    for p: sum += a[i][p]
//                                     c[i] = sum
//
// The variable stands for the cell over a run of statements whose other accesses to the array are
// proved to be to other cells. The run must be sure to store to this one. Where only a loop does,
// the load and the store depend on that loop running.
#pragma once

#include <vector>

#include "generator/analysis/integers/domain.h"
#include "ir/names.h"

namespace heddle {

struct CellContext {
  Domain place;
  std::vector<ir::Expr> in_place;  // As in Kernel.
  std::vector<ir::Expr> offered;   // Values of test_to_enter that the caller can make sure of.
  bool has_guard = false;          // The launcher can still test assumptions about sizes.
};

struct CellVariables {
  ir::Block block;
  ir::VarSet arrays;              // Those with such a cell.
  std::vector<ir::Expr> assumed;  // The offers that were taken, and those assumptions.
};

// In the block, and in the blocks inside it.
CellVariables with_cells_in_variables(const ir::Block& block, const CellContext& context,
                                      ir::Names& names);

// The condition under which a ForLoop runs, or an IfThenElse takes its first branch.
ir::Expr test_to_enter(const ir::Stmt& stmt);

}  // namespace heddle
