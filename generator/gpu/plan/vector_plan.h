#pragma once

#include <string>
#include <vector>

#include "generator/gpu/plan/vector_streams.h"
#include "generator/target/target.h"
#include "generator/target/tuning.h"

namespace heddle {

// Which accesses of a nest's innermost loop move as vectors. The others stay single cells.
struct VectorPlan {
  int lanes = 1;  // Iterations that a thread runs at once.
  int vector_bytes = 0;
  std::vector<VectorStream> streams;
  size_t anchor = 0;    // The stream to whose alignment the loop is split.
  std::string refusal;  // Why there is no plan.

  bool stores_vectors() const { return refusal.empty() && streams[anchor].is_stored; }

  // The cells in one of a stream's loads or stores. All threads of a row have the same shift in it.
  int width_of(const VectorStream& stream) const;
};

// The anchor is the widest stored stream or, with none, the loaded one that the most loops move.
VectorPlan plan_vectors(const Nest& nest, const Target& target, const Tuning& tuning = {});

}  // namespace heddle
