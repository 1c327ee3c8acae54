// What was decided about one kernel. Lowering obeys it, `explain` prints it and `tune` varies it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/layout.h"

namespace heddle::ir {

// The way between an array's cells and the code that uses them.
enum class Route : uint8_t { InPlace, Registers, Shared };

// The cells of one array that a subscript walks, or those of a few neighbouring subscripts.
struct Stream {
  Var array;
  Expr subscript;  // Of an iteration's first cell.
  Route route = Route::InPlace;
  // The axis in each tile of which the cells are moved. With none, they move once for the block.
  int at = no_axis;
  int width = 1;  // Cells in one load or store.
  // Of a shared tile: which threads move which cells, and where those lie.
  Layout layout;

  int stride = 1;  // Cells from one iteration to the next.
  int fields = 1;  // Cells from an iteration's first to its last.
  bool is_loaded = false;
  bool is_stored = false;
  bool is_masked = false;     // The C may leave some of the cells alone.
  bool reads_memory = false;  // Loads stay single, since their cells may not exist.

  bool is_plain() const { return stride == 1 && fields == 1; }
  int cells(int lanes) const { return (lanes - 1) * stride + fields; }
};

struct Plan {
  // The counters of the layout's axes: the parallel loops from the outermost, then any inner loop
  // that threads share or that is walked in tiles.
  std::vector<Var> axes;
  // One block's tile of those loops. What is left of a parallel loop goes to the grid.
  Layout layout;
  std::vector<Stream> streams;   // Arrays with none are used in place.
  std::optional<size_t> anchor;  // The stream to whose alignment the innermost loop is split.
  int stages = 1;                // Shared tiles of each stream that are in flight.
};

}  // namespace heddle::ir
