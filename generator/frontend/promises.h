// Finds the loops whose iterations the user has promised to be independent.
//
// OpenMP promises less where it gives each thread its own memory or makes threads take turns. The
// kernels do neither, so such a loop is not promised.
#pragma once

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/DenseSet.h>

#include "generator/frontend/reachable.h"

namespace heddle::frontend {

class Promises {
 public:
  Promises(const Transcript& transcript, const clang::SourceManager& sources)
      : transcript_(transcript), sources_(sources) {}

  void read(const clang::Stmt& body) { read(&body, {}); }
  bool covers(const clang::Stmt& loop) const { return promised_.contains(&loop); }

 private:
  // An `omp parallel`, and the statement that each of its threads runs.
  struct Team {
    const Pragma* pragma = nullptr;
    const clang::Stmt* stmt = nullptr;
  };

  void read(const clang::Stmt* stmt, Team team) {
    if (stmt == nullptr) return;
    if (is_loop(*stmt) || llvm::isa<clang::CompoundStmt>(stmt)) {
      for (const Pragma* pragma : transcript_.pragmas_before(*stmt)) {
        if (pragma->space == "heddle" && pragma->has_any({"parallel"})) promised_.insert(stmt);
        if (pragma->space != "omp") continue;
        if (pragma->has_any({"parallel"})) team = {pragma, stmt};
        if (pragma->has_any({"for"}) && is_promise(*pragma, *stmt, team)) promise(*pragma, stmt);
      }
    }
    for (const clang::Stmt* child : stmt->children()) read(child, team);
  }

  void promise(const Pragma& pragma, const clang::Stmt* stmt) {
    int depth = 1;
    const Clause* collapse = pragma.find("collapse");
    if (collapse != nullptr && collapse->arguments.size() == 1) {
      llvm::StringRef(collapse->arguments[0]).getAsInteger(10, depth);
    }
    for (; stmt != nullptr && depth > 0; --depth) {
      promised_.insert(stmt);
      const auto* counted = llvm::dyn_cast<clang::ForStmt>(stmt);
      stmt = counted != nullptr ? counted->getBody()->IgnoreContainers() : nullptr;
      if (stmt != nullptr && !is_loop(*stmt)) return;
    }
  }

  // Outside the text of its team, an `omp for` may be handed any pointer as a thread's own.
  bool is_promise(const Pragma& pragma, const clang::Stmt& loop, const Team& team) const {
    const auto takes_turns = [](const Pragma& inner) {
      return inner.space == "omp" && inner.has_any({"atomic", "critical", "ordered", "scan"});
    };
    if (team.pragma == nullptr || !is_loop(loop) || is_qualified(pragma) ||
        is_qualified(*team.pragma) || reaches_pragma(loop, transcript_, takes_turns)) {
      return false;
    }
    return !reaches(loop, [&](const clang::Stmt& stmt) {
      const clang::ValueDecl* used = variable_used_by(stmt);
      if (used == nullptr || is_local_scalar(*used) || is_inside(*used, loop)) return false;
      return is_inside(*used, *team.stmt) || privatizes(pragma, *used) ||
             privatizes(*team.pragma, *used) || is_thread_private(*used);
    });
  }

  // Whether the pragma holds only on a condition, or has clauses that cannot be read.
  static bool is_qualified(const Pragma& pragma) {
    return pragma.has_any({"ordered", "if"}) || llvm::any_of(pragma.clauses, [](const Clause& it) {
             const bool is_tuning =
                 llvm::is_contained({"collapse", "schedule", "num_threads", "shared"}, it.name);
             return (it.has_macro && !is_tuning) ||
                    (it.name == "default" && !llvm::is_contained(it.arguments, "shared") &&
                     !llvm::is_contained(it.arguments, "none"));
           });
  }

  static const clang::ValueDecl* variable_used_by(const clang::Stmt& stmt) {
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&stmt)) {
      return member->isImplicitAccess() ? member->getMemberDecl() : nullptr;
    }
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&stmt);
    return name != nullptr ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  }

  static bool is_local_scalar(const clang::ValueDecl& used) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&used);
    return variable != nullptr && variable->hasLocalStorage() && used.getType()->isArithmeticType();
  }

  static bool privatizes(const Pragma& pragma, const clang::ValueDecl& used) {
    return llvm::any_of(pragma.clauses, [&](const Clause& it) {
      const bool makes_copies =
          it.name.ends_with("private") || it.name.ends_with("reduction") || it.name == "linear";
      return makes_copies && llvm::is_contained(it.arguments, used.getNameAsString());
    });
  }

  bool is_thread_private(const clang::ValueDecl& used) const {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&used);
    return (variable != nullptr && variable->getTLSKind() != clang::VarDecl::TLS_None) ||
           llvm::any_of(transcript_.pragmas, [&](const Pragma& pragma) {
             return pragma.has_any({"threadprivate"}) && privatizes(pragma, used);
           });
  }

  bool is_inside(const clang::Decl& decl, const clang::Stmt& stmt) const {
    return decl.getLocation().isValid() &&
           sources_.isPointWithin(decl.getLocation(), stmt.getBeginLoc(), stmt.getEndLoc());
  }

  const Transcript& transcript_;
  const clang::SourceManager& sources_;
  llvm::DenseSet<const clang::Stmt*> promised_;
};

}  // namespace heddle::frontend
