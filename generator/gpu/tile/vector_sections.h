// A nest's innermost loop as single elements at its ends and whole vectors between them. The caller
// decides which thread takes which.
#pragma once

#include <map>
#include <optional>

#include "generator/gpu/plan/vector_plan.h"
#include "ir/names.h"

namespace heddle {

class VectorSections {
 public:
  // Addresses at which streams, by their number in the plan, are stored in place of their own.
  using Detours = std::map<size_t, ir::Expr>;

  VectorSections(const Nest& nest, VectorPlan plan, ir::Names& names);

  const VectorPlan& plan() const { return plan_; }
  std::string anchor_name() const;
  std::string remark() const;

  // Declares where the sections meet, which all the rest reads.
  ir::Stmt split() const;
  ir::Expr head() const;  // The edges() that may come before the vectors.
  ir::Expr edges() const;
  ir::Expr vectors() const;
  // The iterations in so many of the edges() and vectors(), in the C's order.
  ir::Expr iterations_in(const ir::Expr& slots) const;

  // The body for one of the edges(), and for one of the vectors().
  ir::Block edge(const ir::Expr& number) const;
  ir::Block vector(const ir::Expr& number, const Detours& detours = {}) const;

  // The subscript at which the first of the vectors() starts.
  ir::Expr first_cell(const ir::Stream& stream) const;

 private:
  // Where the registers hold a cell.
  struct Slot {
    size_t stream;
    ir::Expr lane;
  };

  const ir::Stream& anchor() const { return plan_.anchor(); }
  ir::Expr part(const char* name) const;
  bool is_one_vector(const ir::Stream& it) const;  // And an aligned one, for each thread.
  int cells_below(const ir::Stream& it) const;     // The first lane's, where the stream falls.
  ir::Expr loaded(size_t stream) const;
  ir::Expr stored(size_t stream, const Detours& detours) const;
  std::optional<Slot> slot_of(const ir::Var& array, const std::vector<ir::Expr>& subscripts) const;
  ir::Block store_in_lane(const ir::Stmt& stmt) const;
  ir::Block body_in_lane() const;

  VectorPlan plan_;
  ir::ForLoop loop_;
  ir::Block body_;
  ir::Var part_, lane_;
  std::vector<ir::Var> vectors_;  // One for each stream.
  std::vector<ir::Var> masks_;    // Likewise: a bit for each cell that the body has stored.
};

}  // namespace heddle
