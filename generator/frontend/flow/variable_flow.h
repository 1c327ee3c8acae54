// How the local variables of a function are used in and around a run of its statements.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "generator/frontend/flow/liveness.h"

namespace heddle::frontend {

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
