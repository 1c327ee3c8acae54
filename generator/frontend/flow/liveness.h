// Where in a function the value of a variable may yet be read. The search for regions asks about
// each statement, so a variable's answers are all worked out at its first question.
#pragma once

#include <map>
#include <utility>

#include "generator/frontend/flow/function_accesses.h"

namespace heddle::frontend {

class Liveness {
 public:
  Liveness(const clang::FunctionDecl& function, const Directives& directives,
           const Construct* around)
      : accesses_(function, directives, around) {}

  const FunctionAccesses& accesses() const { return accesses_; }

  // Just before the point.
  bool is_live(const clang::VarDecl& variable, const Point& point);

 private:
  struct Range {
    // By a block's number and an index in it, whether the value is read there, or else lost.
    std::map<std::pair<unsigned, unsigned>, bool> events;
    llvm::DenseSet<const clang::CFGBlock*> is_live_after;

    std::optional<bool> is_read_next(const Point& point) const;
  };

  Range range_of(const clang::VarDecl& variable) const;

  FunctionAccesses accesses_;
  std::map<const clang::VarDecl*, Range> ranges_;
};

// By the function, and by the construct that a region lies in.
using AccessCache = std::map<std::pair<const clang::FunctionDecl*, const Construct*>, Liveness>;

}  // namespace heddle::frontend
