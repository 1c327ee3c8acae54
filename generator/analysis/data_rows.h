// Rows whose bounds come from data, such as those of a sparse matrix or of a padded batch. No proof
// keeps their cells apart, but a test of the data does: each row ends before the next one starts.
//
//   for i: for k in start[i] .. start[i + 1]: y[k] = ..    start[i] <= start[i + 1]
//   for i: for k in 0 .. length[i]: y[i * pitch + k] = ..  0 <= length[i] <= pitch
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/dependences.h"
#include "ir/uses.h"

namespace heddle {

struct RowsVerdict {
  // If this holds in each iteration of the loop and of those around it, the loop is parallel. It
  // loads only cells that the loop is sure to load, and that no data picks.
  ir::Expr test;
  std::vector<ir::Expr> assumptions;  // As in LoopVerdict. The test may be made only under them.
};

// As judge_loop, if the stores to these arrays are known to stay apart.
LoopVerdict judge_without(const ir::VarSet& arrays, const ir::Block& region, const ir::Stmt& loop);

// Whether a loop in the block has a bound that is loaded, or worked out in the block.
bool has_data_rows(const ir::Block& block);

// As judge_loop. Nothing if no such test would do, or if ordinary data would fail it.
std::optional<RowsVerdict> judge_rows(const ir::Block& region, const ir::Stmt& loop);

}  // namespace heddle
