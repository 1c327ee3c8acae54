#pragma once

#include <vector>

#include "generator/analysis/integers/domain.h"

namespace heddle {

// A load or store through a pointer, at its place in a region.
struct Access {
  ir::Var array;
  ir::Expr subscript;
  Polynomial index;  // The subscript, multiplied out.
  bool is_write = false;
  // Some iteration of the counted loops around it may skip it, or repeat it.
  bool is_conditional = false;
  Domain domain;
  ir::SourceLocation location;

  bool is_inside(const ir::Var& counter) const;
};

// In the order of the text, with a statement's loads before its store.
std::vector<Access> accesses_in(const ir::Block& region);
// Of a part of a region, which stands at `place`.
std::vector<Access> accesses_in(const ir::Block& part, const Domain& place);

std::vector<Access> accesses_to(const ir::Var& array, const std::vector<Access>& accesses);

}  // namespace heddle
