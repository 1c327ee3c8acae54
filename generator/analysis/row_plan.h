#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/nest.h"

namespace heddle {

// What one sweep does to a stream.
struct StreamUse {
  bool is_used = false;
  bool is_loaded = false;  // It may read what was there before the sweep.
  bool is_stored = false;  // In every iteration.
};

// One cell of an array for each iteration of the sweeps. All of them exist, and if they are written
// the body touches the array nowhere else, so they can be kept out of memory from sweep to sweep.
struct RowStream {
  ir::Var array;
  ir::Expr subscript;
  std::vector<StreamUse> uses;  // One for each sweep.
  bool is_broadcast = false;    // Every iteration of the nest reads the same cells.

  size_t first_use() const;
  size_t last_use() const;
  std::optional<size_t> last_store() const;
};

// A nest whose sweeps all stand at the top of its body, have the same bounds and hold no loop.
struct RowPlan {
  Nest nest;                   // Its sweeps all have one counter.
  std::vector<size_t> sweeps;  // Their places in the body.
  std::vector<RowStream> streams;
  ir::Expr length;  // The most trips, for the launcher.

  const ir::ForLoop& sweep(size_t number) const;
};

// `length`, if set, is the sweeps' most trips.
std::optional<RowPlan> plan_rows(Nest nest, const ir::Expr& length = {});

// Has the block use `cell`, a variable or a Load, in the place of the stream's.
ir::Block redirect_stream(const ir::Block& block, const RowStream& stream, const ir::Expr& cell);

}  // namespace heddle
