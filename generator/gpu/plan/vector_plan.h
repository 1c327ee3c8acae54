#pragma once

#include <string>
#include <vector>

#include "generator/gpu/plan/candidate.h"
#include "generator/gpu/plan/vector_streams.h"
#include "generator/target/target.h"
#include "generator/target/tuning.h"

namespace heddle {

// The part of a plan that moves one loop's accesses as vectors. The others stay single cells.
struct VectorPlan {
  int lanes = 1;  // Iterations that a thread runs at once.
  // One is the anchor. All threads of a row have the same shift in each stream's width.
  std::vector<ir::Stream> streams;
  std::string refusal;  // Why there are none.

  const ir::Stream& anchor() const;
  bool stores_vectors() const { return !streams.empty() && anchor().is_stored; }

  // Gives the lanes to a thread's registers, as the first digit of the axis.
  void add_to(ir::Plan& plan, int axis) const;
};

// The anchor is the widest stored stream or, with none, the loaded one that the most loops move.
VectorPlan plan_vectors(const Nest& nest, const Target& target, const Tuning& tuning = {});

// The threads of a block, which are more where each loads little.
int block_for(const VectorPlan& vectors, const Target& target);

// Vectors along the innermost loop, where a store gains by them.
Offer offer_vectors(const Nest& nest, const KernelSite& site);

// What add_to() stored for the loop of `counter`. It has no streams where nothing was.
VectorPlan vectors_in(const ir::Plan& plan, const ir::Var& counter);

}  // namespace heddle
