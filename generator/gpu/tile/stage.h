// Passes the region that a block reads or writes through shared memory, as a Stream lays it out.
//
//   .. x[i][j] ..   =>   team i_local, j_local: x_tile[i_local][j_local] = x[i][j]
//                        .. x_tile[i_local][j_local] ..
//
// This alone allocates shared tiles and writes their copies. A fill stays a loop over the tile's
// points for coalesce-async-copies, and place-barriers parts it from the tile's users.
#pragma once

#include <map>
#include <vector>

#include "generator/gpu/tile/tile_loops.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/plan.h"

namespace heddle {

// The iterations of one loop that a tile covers. One with a halo starts earlier, and counts more.
struct Window {
  ir::Var counter;
  ir::Var local;   // The coordinate in the tile, an int.
  ir::Expr first;  // The iteration at coordinate 0.
  ir::Expr count;  // The coordinates that are visited: the tile's extent, or fewer.
  ir::Expr end;    // If set, iterations from this one on are skipped.
  ir::Expr last;   // If set, later coordinates stand for this one again.
  int steps = 1;   // Iterations from one coordinate to the next.

  ir::Expr iteration_at(const ir::Expr& coordinate) const;
};

using Windows = std::map<int, Window>;        // By the plan's axis,
using Coordinates = std::map<int, ir::Expr>;  // and likewise.

Coordinates locals_of(const Windows& windows);

// The plan's streams with this route.
std::vector<ir::Stream> streams_by(ir::Route route, const ir::Kernel& kernel);

ir::Stmt allocate_tile(const ir::Stream& stream);
std::vector<ir::Expr> place_in_tile(const ir::Stream& stream, const Coordinates& point);

// Has the block use the tile's cell at `point` for the stream's.
ir::Block through_tile(const ir::Block& block, const ir::Stream& stream, const Coordinates& point);

class Stage {
 public:
  explicit Stage(KernelSite& site, const char* thread = "thread");

  const std::vector<ir::Stream>& streams() const { return streams_; }
  const ir::Var& thread() const { return thread_; }
  ir::Block declarations() const;  // Of the tiles and thread().

  // Copies the streams that are loaded, or stored, in each tile of the axis `at`.
  ir::Block fill(int at, const Windows& windows) const;
  ir::Block drain(int at, const Windows& windows) const;

  // Works `value` out at each point of the stream's tile, from the windows' counters. With
  // `exists ? cell : fill` that is a guarded copy.
  ir::Block compute(const ir::Stream& stream, const Windows& windows, const ir::Expr& value) const;

  // Runs `body` once for each point, on the threads that the layout gives it to.
  ir::Block for_points(const ir::Layout& layout, const Windows& windows,
                       const ir::Block& body) const;

 private:
  Nest points(const ir::Layout& layout, const Windows& windows, const ir::Block& body) const;
  ir::Block move(const ir::Stream& like, const Windows& windows, const ir::Block& copies,
                 bool is_fill) const;
  ir::Block move_all(int at, const Windows& windows, bool is_fill) const;

  KernelSite& site_;
  std::vector<ir::Stream> streams_;
  ir::Var thread_;
};

}  // namespace heddle
