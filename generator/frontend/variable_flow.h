// How the local variables of a function are used in and around a run of its statements.
#pragma once

#include <clang/AST/Decl.h>

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

namespace clang {
class CFG;
}  // namespace clang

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
  VariableFlow(const clang::FunctionDecl& owner, llvm::ArrayRef<const clang::Stmt*> run);
  ~VariableFlow();

  // Those that the run names and does not declare, in the order of their first mention.
  const std::vector<const clang::VarDecl*>& outer_variables() const { return outer_variables_; }

  VariableUse use_of(const clang::VarDecl& variable) const;

 private:
  enum class Effect : uint8_t { Read, Replace, Update, Escape };
  struct Access {
    const clang::VarDecl* variable;
    Effect effect;
  };

  void scan(const clang::Stmt* stmt, bool is_inside);
  void scan_extents(clang::QualType type);
  void find_accesses(const clang::Stmt& stmt);
  void record(const clang::Stmt& at, const clang::Expr* target, Effect effect);
  void follow_values(const clang::VarDecl& variable, VariableUse& use) const;
  unsigned after(const clang::Stmt* stmt, unsigned origins, const clang::VarDecl& variable,
                 VariableUse& use) const;

  const clang::FunctionDecl& owner_;
  std::vector<const clang::Stmt*> run_;
  std::unique_ptr<clang::CFG> graph_;
  std::set<const clang::Stmt*> inside_, in_graph_, explained_;
  std::multimap<const clang::Stmt*, Access> accesses_;
  std::set<const clang::Decl*> declared_inside_, in_extents_;
  std::vector<const clang::VarDecl*> outer_variables_;
  bool has_handlers_ = false;
};

}  // namespace heddle::frontend
