// Where one function reads and writes its variables, and how control flows between those places.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/Analysis/CFG.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "generator/frontend/directives.h"

namespace heddle::frontend {

enum class Effect : uint8_t { Read, Replace, Update, Escape };

struct VariableAccess {
  const clang::Stmt* at;
  const clang::VarDecl* variable;
  Effect effect;
};

struct AccessCounts {
  int all = 0, writes = 0, escapes = 0;
  int off_graph = 0;  // The graph does not show when these happen.
};

// An element of the graph.
struct Point {
  const clang::CFGBlock* block = nullptr;
  unsigned index = 0;
};

const clang::Stmt* statement_at(const Point& point);  // Null for a destructor and the like.

class FunctionAccesses {
 public:
  // As code inside `around` sees them. The other constructs keep their copies to themselves.
  FunctionAccesses(const clang::FunctionDecl& function, const Directives& directives,
                   const Construct* around);

  llvm::ArrayRef<VariableAccess> at(const clang::Stmt* stmt) const;
  llvm::ArrayRef<VariableAccess> to(const clang::VarDecl& variable) const;
  AccessCounts counts_of(const clang::VarDecl& variable) const { return counts_.lookup(&variable); }
  void count(const VariableAccess& access, AccessCounts& counts) const;

  const clang::CFG* graph() const { return graph_.get(); }  // Null if Clang cannot build it.
  llvm::ArrayRef<Point> points_of(const clang::Stmt* stmt) const;
  std::optional<Point> declaration_of(const clang::VarDecl& variable) const;
  bool is_in_extent(const clang::VarDecl& it) const { return in_extents_.contains(&it); }
  bool is_in_clause(const clang::VarDecl& it) const { return directives_.may_read(it); }
  bool has_handlers() const { return has_handlers_; }

 private:
  void note_points(const clang::CFGBlock& block);
  void scan(const clang::Stmt* stmt);
  void scan_extents(clang::QualType type);
  void find_accesses(const clang::Stmt& stmt);
  void record(const clang::Stmt& at, const clang::Expr* target, Effect effect);
  std::optional<Effect> on_original(const clang::VarDecl& variable, Effect effect) const;

  const Directives& directives_;
  const Construct* around_;
  std::vector<const Construct*> open_;
  std::unique_ptr<clang::CFG> graph_;
  llvm::DenseMap<const clang::Stmt*, llvm::SmallVector<Point, 1>> points_;
  llvm::DenseMap<const clang::Decl*, Point> declared_at_;
  llvm::DenseSet<const clang::Stmt*> explained_;
  llvm::DenseSet<const clang::Decl*> in_extents_;
  llvm::DenseMap<const clang::Stmt*, std::vector<VariableAccess>> by_stmt_;
  llvm::DenseMap<const clang::VarDecl*, std::vector<VariableAccess>> by_variable_;
  llvm::DenseMap<const clang::VarDecl*, AccessCounts> counts_;
  bool has_handlers_ = false;
};

// The variable that an lvalue is, or is a field or a cell of.
const clang::DeclRefExpr* variable_in(const clang::Expr* expr);

// Whether it is a `sizeof` or the like, whose operand does not run.
bool is_unevaluated(const clang::Stmt& stmt);

}  // namespace heddle::frontend
