#pragma once

#include <string>

namespace heddle {

// Choices of one function's kernels that bear on speed alone. 0 leaves one to the passes.
struct Tuning {
  int threads = 0;       // In a block of elements, vectors, a stencil or a transpose.
  int vector_bytes = 0;  // Of a vectorized loop's widest cells.
  // A block's results. For a dot, those of its large tiles; for a transpose, the columns are those
  // that the stores run along.
  int tile_rows = 0;
  int tile_columns = 0;
  int thread_rows = 0;  // One thread's share of a dot's large tile.
  int thread_columns = 0;
  int tile_depth = 0;    // Steps of a dot's sum in one shared tile.
  int stages = 0;        // Shared tiles that are in flight.
  int team = 0;          // Threads that share a row.
  int thread_cells = 0;  // Of a row or a sweep, that one thread has in flight.
  int waves = 0;         // Times that the parts of a long sweep fill the card.
  std::string plan;      // The planner whose candidates win, wherever it has some.

  bool operator==(const Tuning&) const = default;
};

}  // namespace heddle
