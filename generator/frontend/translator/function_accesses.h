// Where one function reads and writes its variables, and how control flows between those places.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/Analysis/CFG.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace heddle::frontend {

enum class Effect : uint8_t { Read, Replace, Update, Escape };

struct VariableAccess {
  const clang::Stmt* at;
  const clang::VarDecl* variable;
  Effect effect;
};

class FunctionAccesses {
 public:
  explicit FunctionAccesses(const clang::FunctionDecl& function);

  llvm::ArrayRef<VariableAccess> at(const clang::Stmt* stmt) const;
  llvm::ArrayRef<VariableAccess> to(const clang::VarDecl& variable) const;

  const clang::CFG* graph() const { return graph_.get(); }  // Null if Clang cannot build it.
  bool is_in_graph(const clang::Stmt* stmt) const { return in_graph_.contains(stmt); }
  bool is_in_extent(const clang::VarDecl& it) const { return in_extents_.contains(&it); }
  bool has_handlers() const { return has_handlers_; }

 private:
  void scan(const clang::Stmt* stmt);
  void scan_extents(clang::QualType type);
  void find_accesses(const clang::Stmt& stmt);
  void record(const clang::Stmt& at, const clang::Expr* target, Effect effect);

  std::unique_ptr<clang::CFG> graph_;
  llvm::DenseSet<const clang::Stmt*> in_graph_, explained_;
  llvm::DenseSet<const clang::Decl*> in_extents_;
  llvm::DenseMap<const clang::Stmt*, std::vector<VariableAccess>> by_stmt_;
  llvm::DenseMap<const clang::VarDecl*, std::vector<VariableAccess>> by_variable_;
  bool has_handlers_ = false;
};

// The search for regions tries each statement of a function, and needs these for each.
using AccessCache = std::map<const clang::FunctionDecl*, FunctionAccesses>;

// Whether it is a `sizeof` or the like, whose operand does not run.
bool is_unevaluated(const clang::Stmt& stmt);

}  // namespace heddle::frontend
