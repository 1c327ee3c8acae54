// Groups the accesses to one array into runs of cells that can move as vectors.
//
//   rgb[3p], rgb[3p + 1], rgb[3p + 2]    stride 3, 3 fields
//   x[i - 1], x[i + 1]                   stride 1, 3 fields
//
// All streams are loaded before the body runs, and stored after it, in order. A stream is loaded
// only if every iteration touches its first and last field, so all between lies inside the array.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/accesses.h"
#include "generator/analysis/nest.h"

namespace heddle {

// Neighbouring cells of one array that a thread holds in registers while it runs the body.
struct VectorStream {
  ir::Var array;
  ir::Expr subscript;  // Of an iteration's first field.
  int stride = 1;      // Cells from one iteration to the next.
  int fields = 1;      // Cells from an iteration's first to its last.
  bool is_loaded = false;
  bool is_stored = false;
  bool is_masked = false;     // The C may leave some of the cells alone.
  bool reads_memory = false;  // Loads stay single, since their cells may not exist.

  bool is_plain() const { return stride == 1 && fields == 1; }
  int cells(int lanes) const { return (lanes - 1) * stride + fields; }

  // Which field a cell is, if it is one.
  std::optional<int> field_of(const ir::Var& other, const Polynomial& index) const;
};

// `accesses` are all those of the nest to one array.
std::vector<VectorStream> streams_of(const std::vector<Access>& accesses, const Nest& nest);

}  // namespace heddle
