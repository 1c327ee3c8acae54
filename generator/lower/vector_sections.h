// A nest's innermost loop as single elements at its ends and whole vectors between them. The caller
// decides which thread takes which.
#pragma once

#include "generator/analysis/vector_plan.h"
#include "ir/names.h"

namespace heddle {

class VectorSections {
 public:
  VectorSections(const Nest& nest, VectorPlan plan, ir::Names& names);

  const VectorPlan& plan() const { return plan_; }
  std::string anchor_name() const;

  // Declares where the sections meet, which all the rest reads.
  ir::Stmt split() const;
  ir::Expr edges() const;
  ir::Expr vectors() const;

  // The body for one of the edges(), and for one of the vectors().
  ir::Block edge(const ir::Expr& number) const;
  ir::Block vector(const ir::Expr& number) const;

 private:
  const VectorStream& anchor() const { return plan_.streams[plan_.anchor]; }
  ir::Expr part(const char* name) const;
  const ir::Var* vector_for(const ir::Var& array, const std::vector<ir::Expr>& subscripts) const;
  ir::Block body_in_lane() const;

  VectorPlan plan_;
  ir::ForLoop loop_;
  ir::Block body_;
  ir::Var part_, lane_;
  std::vector<ir::Var> vectors_;  // One for each stream.
};

}  // namespace heddle
