// The boxes of cells that the windows of a nest read, along its two innermost loops.
//
// A box is a run of cells in each of some rows. The C reads its first and last cell whenever the
// inner loops run, so all that lie between exist.
#pragma once

#include <cstdint>
#include <vector>

#include "generator/analysis/nest.h"

namespace heddle {

struct HaloSide {
  int64_t stride = 1;     // Rows or cells from one iteration's box to the next.
  Polynomial extent = 1;  // Of one iteration's.
};

struct HaloLoad {
  ir::Expr subscript;
  Polynomial row, cell;  // Its place in the iteration's box.
};

struct Halo {
  ir::Var array;
  Polynomial corner;  // The subscript of an iteration's first cell.
  Polynomial pitch;   // From row to row.
  HaloSide rows, cells;
  std::vector<HaloLoad> loads;
};

// None unless every load that moves with both an inner loop and the innermost parallel one has a
// box.
std::vector<Halo> halos_of(const Nest& nest);

}  // namespace heddle
