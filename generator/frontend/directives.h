// The OpenMP and OpenACC constructs that the host's compiler obeys, by the statements that they
// govern. Clang reads the code without them, so their names are looked up here.
#pragma once

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>

#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "generator/frontend/host/transcript.h"

namespace heddle::frontend {

// A variable that a construct has its own of. What happens to that never reaches the original.
struct Copy {
  const clang::VarDecl* variable = nullptr;
  bool has_value = false;  // It starts as the original.
};

struct Construct {
  Directive directive;
  clang::SourceLocation where;
  const clang::Stmt* stmt = nullptr;
  const Construct* outer = nullptr;  // In the same function.
  std::vector<const clang::Stmt*> loops;
  std::vector<Copy> copies;
  // Private arrays that are too large to copy. The original serves, if nothing else uses it.
  std::vector<const clang::VarDecl*> borrowed;
  // A use of each variable in the directive's lists of these names. Null if it needs no check.
  std::vector<const clang::Expr*> reductions, steps;

  const Copy* copy_of(const clang::VarDecl& variable) const {
    const auto found = llvm::find_if(copies, [&](auto& it) { return it.variable == &variable; });
    return found == copies.end() ? nullptr : &*found;
  }
};

class Directives {
 public:
  Directives(const Transcript& transcript, clang::ASTContext& context);

  // Must come before any question about the function's statements.
  void read(const clang::FunctionDecl& function);

  // Outermost first.
  llvm::ArrayRef<const Construct*> governing(const clang::Stmt* stmt) const;
  // The innermost, apart from those.
  const Construct* around(const clang::Stmt* stmt) const { return around_.lookup(stmt); }

  // Whether a clause in the variable's function may read it.
  bool may_read(const clang::VarDecl& variable) const;

  // By `#pragma heddle parallel`.
  bool is_said_parallel(const clang::Stmt& loop) const;

 private:
  class Reader;

  void read_attributes();
  // With those that govern it.
  std::vector<const Directive*> directives_in(const clang::Stmt& stmt) const;

  const Transcript& transcript_;
  clang::ASTContext& context_;
  std::multimap<size_t, std::pair<Directive, clang::SourceLocation>> before_token_;
  llvm::StringSet<> thread_privates_;
  llvm::DenseSet<size_t> varied_tokens_;  // Of the declarations that have a `declare variant`.
  bool holds_data_ = false;
  bool sets_team_size_ = false;

  std::deque<Construct> constructs_;
  llvm::DenseMap<const clang::Stmt*, std::vector<const Construct*>> governing_;
  llvm::DenseMap<const clang::Stmt*, const Construct*> around_;
  llvm::DenseMap<const clang::DeclContext*, llvm::StringSet<>> words_read_;  // By function.
};

}  // namespace heddle::frontend
