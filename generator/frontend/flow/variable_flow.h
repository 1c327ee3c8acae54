// How the local variables of a function are used in and around a run of its statements.
#pragma once

#include <map>
#include <utility>

#include <llvm/ADT/SetVector.h>

#include "generator/frontend/flow/function_accesses.h"

namespace heddle::frontend {

// Where in a function the value of a variable may yet be read. The search for regions asks about
// each statement, so a variable's answers are all worked out at its first question.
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

// Each of these errs towards true.
struct VariableUse {
  bool escapes = false;          // Outside the run, its address is taken.
  bool is_written = false;       // Anywhere, after its declaration.
  bool is_used_outside = false;  // Of the run.
  bool is_read_first = false;    // The run reads a value from before it.
  bool is_live = false;          // A value that the run wrote is read after it.
};

class VariableFlow {
 public:
  VariableFlow(const clang::FunctionDecl& owner, llvm::ArrayRef<const clang::Stmt*> run,
               const Directives& directives, AccessCache& cache);

  // Those that the run names and does not declare, in the order of their first mention.
  llvm::ArrayRef<const clang::VarDecl*> outer_variables() const {
    return outer_variables_.getArrayRef();
  }

  VariableUse use_of(const clang::VarDecl& variable) const;

 private:
  void scan(const clang::Stmt* stmt);
  bool is_inside(const clang::Stmt* stmt) const;
  void find_exits();
  bool is_read_first(const clang::VarDecl& variable, llvm::ArrayRef<VariableAccess> accesses) const;

  const clang::FunctionDecl& owner_;
  Liveness& liveness_;
  const FunctionAccesses& function_ = liveness_.accesses();
  llvm::DenseMap<const clang::VarDecl*, std::vector<VariableAccess>> accesses_;  // The run's.
  std::vector<Point> exits_;  // Where control first stands when it has left the run.
  llvm::DenseSet<const clang::Stmt*> inside_;
  llvm::DenseSet<const clang::Decl*> declared_inside_;
  llvm::SetVector<const clang::VarDecl*> outer_variables_;
};

}  // namespace heddle::frontend
