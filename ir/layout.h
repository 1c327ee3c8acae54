// Where the points of a tile lie: in registers, lanes and warps, or at offsets in shared memory.
//
// The number of a register, a lane, a warp or an offset is written in mixed radix, and each of its
// digits moves one coordinate. 128 threads that each hold 4 neighbours of a row of 512:
//
//   registers (axis 0, 4, stride 1)   lanes (axis 0, 32, stride 4)   warps (axis 0, 4, stride 128)
#pragma once

#include <vector>

#include "ir/expr.h"

namespace heddle::ir {

// A digit with no axis pads offsets, or gives several threads the same point.
inline constexpr int no_axis = -1;

struct Digit {
  int axis = no_axis;
  Expr extent, stride;  // Ints: literal, named, or chosen by the launcher.
  Expr pitch;           // Of an offset: the cells from one value to the next, if rows are padded.
  bool operator==(const Digit&) const = default;
};

using Digits = std::vector<Digit>;  // The fastest first.

// Reorders each line of a tile, which is what the slowest digit of its offsets counts: chunk c of
// line l lies at c xor (l % orders). That parts the banks where padding cannot.
struct Swizzle {
  int chunk = 1;  // In cells.
  int orders = 1;
  bool operator==(const Swizzle&) const = default;

  // Where the cell at this place of a line would be without the swizzle, and the reverse.
  Expr moved(const Expr& line, const Expr& place) const;
};

// Where it makes no difference which threads form a warp, `lanes` cover the whole block.
struct Layout {
  Digits registers, lanes, warps;
  Digits offsets;
  Swizzle swizzle;
  bool operator==(const Layout&) const = default;

  Digits threads() const;  // Lanes, then warps.

  // Adds a slowest digit to `unit`, which carries on where the digits of `axis` so far end.
  Layout& then(Digits Layout::* unit, int axis, const Expr& extent);
  Layout& then(Digits Layout::* unit, int axis, int64_t extent);

  // The points along an axis that the registers of all threads cover.
  Expr extent(int axis) const;
};

Digits digits_along(Digits digits, int axis);

// How many numbers the digits can write, and how many of those differ along an axis.
Expr count_of(const Digits& digits);
Expr count_along(const Digits& digits, int axis);

// How far `number`, which is less than count_of(digits), moves the coordinate of an axis.
Expr coordinate_of(const Digits& digits, const Expr& number, int axis);

// The number that moves each axis to its coordinate.
Expr number_of(const Digits& digits, const std::vector<Expr>& coordinates);

}  // namespace heddle::ir
