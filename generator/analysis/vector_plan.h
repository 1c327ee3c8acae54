#pragma once

#include <string>
#include <vector>

#include "generator/analysis/accesses.h"
#include "generator/analysis/nest.h"
#include "generator/target/target.h"

namespace heddle {

// Neighbouring cells of one array that a thread holds in registers while it runs the body.
struct VectorStream {
  ir::Var array;
  ir::Expr subscript;
  bool is_loaded = false;
  bool is_stored = false;
};

// Which accesses of a nest's innermost loop move as vectors. The others stay single cells.
struct VectorPlan {
  int lanes = 1;
  std::vector<VectorStream> streams;
  size_t anchor = 0;    // The stream to whose alignment the loop is split.
  std::string refusal;  // Why there is no plan.
};

// The anchor is the widest stored stream or, with none, the loaded one that the most loops move.
VectorPlan plan_vectors(const Nest& nest, const Target& target);

}  // namespace heddle
