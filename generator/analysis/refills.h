// Finds arrays that a nest's outer loops reuse as scratch: no value passes from one iteration to
// the next, since each cell that an iteration reads is one that it has written, or that none
// writes.
//
//   for j: t[0] = 1; for i in 1 .. n: t[i] = f(t[i - 1]); ..
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/integers/polynomial.h"
#include "ir/names.h"

namespace heddle {

struct Refills {
  std::vector<ir::ForLoop> outer;  // Their bounds are the launcher's to know.
  // A box around the cells in use, from the finest dimension up, as loops with no bodies.
  std::vector<ir::ForLoop> box;
  std::vector<Polynomial> strides;
  // Each subscript of the array, and its place in the box.
  std::vector<std::pair<ir::Expr, std::vector<Polynomial>>> places;
  // Of the box's counters: whether the last iteration writes that cell, and whether the loops read
  // it and never write it. No iteration writes a cell that the last does not.
  ir::Expr is_written, is_given;
  std::vector<ir::Expr> conditions;  // For the launcher. Loops of some length can meet them.
};

// For as many outer loops of the ForLoop `nest` as it can.
std::optional<Refills> refills_of(const ir::Var& array, const ir::Stmt& nest, ir::Names& names);

}  // namespace heddle
