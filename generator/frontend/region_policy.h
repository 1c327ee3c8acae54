// Which code that has a meaning on the device is worth a region. What the user has marked always
// is. Otherwise regions grow outwards through calls, until the copies of callees grow too many.
#pragma once

#include "generator/frontend/call_graph.h"

namespace heddle::frontend {

bool is_excluded(const clang::FunctionDecl& function, const FrontendRequest& request);

class RegionPolicy {
 public:
  using Run = llvm::ArrayRef<const clang::Stmt*>;

  RegionPolicy(const Definition& definition, const CallGraph& graph, const Reading& reading)
      : definition_(definition), graph_(graph), reading_(reading) {}

  // If not, the statements inside it may still be.
  bool may_be_region(Run run) const;

  // Whether its only loops are those of one callee, whose own regions serve as well.
  bool leaves_to_callee(Run run) const;

  // Whether the statement holds several nests or calls, which could each be a region.
  bool has_parts(const clang::Stmt& stmt) const;

  // Whether its regions may be divided, or left to the host, where that is faster.
  bool is_free() const;

  // Adds the calls that the piece takes in, and the constants that its arguments have.
  void describe(Piece& piece, Run run, const TranslatedFunction& translated) const;

 private:
  bool has_own_regions(const clang::FunctionDecl& function) const;

  const Definition& definition_;
  const CallGraph& graph_;
  const Reading& reading_;
};

}  // namespace heddle::frontend
