// What was decided about one kernel. Lowering obeys it, `explain` prints it and `tune` varies it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "ir/layout.h"

namespace heddle::ir {

// The way between an array's cells and the code that uses them.
// Bins are a shared tile that a block adds into, and then adds to the array.
enum class Route : uint8_t { InPlace, Registers, Shared, Bins };

// What a block does where its tile passes the end of a parallel loop.
enum class Edge : uint8_t {
  Skip,
  Repeat,    // It takes the last iteration again, and so needs no value to pad with.
  MoveBack,  // The whole tile moves back. The loop must be at least that long.
};

// The smallest piece of a product of tiles: one or more steps of a Dot, for one accumulator.
struct Atom {
  std::string_view name;
  // In terms of the Dot's accumulator and operands. With several steps, an operand stands for a
  // word that holds its cells of those steps, the first in the lowest bits.
  Expr update;
  int steps = 1;
};

// The cells of one array that a subscript walks, or those of a few neighbouring subscripts.
struct Stream {
  Var array;
  Expr subscript;  // Of an iteration's first cell.
  Route route = Route::InPlace;
  // The axis in each tile of which the cells are moved. With none, they move once for the block.
  int at = no_axis;
  int width = 1;           // Cells in one load or store.
  bool is_anchor = false;  // The loop `at` is split so that this stream's vectors are aligned.
  // Each row starts a vector: in the tile if there is one, and else as the launcher has tested.
  bool is_aligned = false;
  // Of a shared tile: which threads move which cells, and where those lie.
  Layout layout;

  int stride = 1;  // Cells from one iteration to the next. Only a loaded stream's may fall.
  int fields = 1;  // Cells from an iteration's first to its last.
  bool is_loaded = false;
  bool is_stored = false;
  bool is_masked = false;      // The C may leave some of the cells alone.
  bool is_prefetched = false;  // A thread first asks the cache for the cells of all its iterations.
  bool reads_memory = false;   // Loads stay single, since their cells may not exist.

  // Of a shared tile.
  Var tile;
  bool is_async = false;  // Single cells are copied into it without passing through registers.
  int first_thread = 0;   // The threads before this one move none of its cells.
  int looks_back = 0;     // Iterations also load what up to this many before them stored.

  // Of a tile that holds whole records, in lines that move as pieces of `width` cells.
  Expr record;                // An iteration's cells, from `subscript` on.
  std::vector<Load> members;  // The accesses to them, through any view of a struct.
  int capacity = 0;           // The tile's cells, without their marks.

  bool is_plain() const { return stride == 1 && fields == 1; }
  int cells(int lanes) const { return (lanes - 1) * std::abs(stride) + fields; }
};

// The iterations of one loop from `begin` up to `end`.
struct Interval {
  Expr begin, end;
};

// A candidate that lost to a plan, as the cost model saw the two.
struct Rival {
  std::string_view name;
  double slowdown = 1;
  std::string_view limit;
};

// Rows whose lengths only the data shows. One kernel deals them out within warps, and lists those
// that are too long. The next has only the list, and gives each of its rows a block.
struct UnevenRows {
  Var long_rows;    // Scratch: a count, and then so many numbers of iterations.
  Expr warp_rows;   // The iterations that a warp takes.
  Expr lane_cells;  // A row gets a lane for each so many of its cells,
  Expr longest;     // unless it has more than this.

  bool exist() const { return !long_rows.name.empty(); }
};

struct Plan {
  std::string_view name;  // Of its planner, as the setting `plan` has it.
  // The counters of the layout's axes: the parallel loops from the outermost, then any inner loop
  // that threads share or that is walked in tiles.
  std::vector<Var> axes;
  // One block's tile of those loops. What is left of a parallel loop goes to the grid.
  Layout layout;
  std::vector<Stream> streams;  // Arrays with none are used in place.
  int stages = 1;               // Shared tiles of each stream that are in flight.
  Edge edge = Edge::Skip;
  std::vector<int> reversed;  // Axes that are walked from their ends, which are still cached.
  Expr peels;  // If set, whether warps whose points all exist have loops that test none.
  Atom atom;   // Of a Dot.
  // If set, the cell from which blocks draw their numbers, since they wait for lower ones.
  Expr tickets;
  Expr ahead;  // If set, a team has the row that lies so many further on brought into the cache.
  // For each parallel loop, if the body is one branch between an interior and its border. The rest
  // of the plan is then the interior's.
  std::vector<Interval> interior;
  std::vector<Rival> rivals;
  UnevenRows uneven;

  int axis_of(const Var& counter) const {
    const auto found = std::ranges::find(axes, counter);
    return found == axes.end() ? no_axis : static_cast<int>(found - axes.begin());
  }
};

}  // namespace heddle::ir
