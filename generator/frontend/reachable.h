// Questions about a statement, and about all the code that running it may reach.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <vector>

#include "generator/frontend/host/transcript.h"

namespace heddle::frontend {

using StmtTest = llvm::function_ref<bool(const clang::Stmt&)>;

// The `do { .. } while (0)` of a macro is none.
inline bool is_loop(const clang::Stmt& stmt) {
  const auto* tail_tested = llvm::dyn_cast<clang::DoStmt>(&stmt);
  if (tail_tested == nullptr) {
    return llvm::isa<clang::ForStmt, clang::WhileStmt, clang::CXXForRangeStmt>(stmt);
  }
  const clang::Expr* test = tail_tested->getCond()->IgnoreParenCasts();
  if (const auto* truth = llvm::dyn_cast<clang::CXXBoolLiteralExpr>(test)) return truth->getValue();
  const auto* number = llvm::dyn_cast<clang::IntegerLiteral>(test);
  return number == nullptr || !number->getValue().isZero();
}

// memset and memcpy are loops by another name.
inline bool repeats(const clang::Stmt& stmt) {
  const auto* call = llvm::dyn_cast<clang::CallExpr>(&stmt);
  if (call == nullptr || call->getDirectCallee() == nullptr) return is_loop(stmt);
  const unsigned kind = call->getDirectCallee()->getMemoryFunctionKind();
  return kind == clang::Builtin::BImemset || kind == clang::Builtin::BImemcpy;
}

inline bool holds(const clang::Stmt* stmt, StmtTest test) {
  return stmt != nullptr &&
         (test(*stmt) || llvm::any_of(stmt->children(), [&](const clang::Stmt* child) {
            return holds(child, test);
          }));
}

// Like `holds`, but also looks in the functions that are called.
inline bool reaches(const clang::Stmt& start, StmtTest test) {
  std::vector<const clang::Stmt*> pending{&start};
  llvm::SmallPtrSet<const clang::Stmt*, 16> seen;
  const auto visit = [&](const clang::Stmt& stmt) {
    const clang::FunctionDecl* callee = nullptr;
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&stmt)) {
      callee = call->getDirectCallee();
    } else if (const auto* made = llvm::dyn_cast<clang::CXXConstructExpr>(&stmt)) {
      callee = made->getConstructor();
    }
    const clang::Stmt* body = callee != nullptr ? callee->getBody() : nullptr;
    if (body != nullptr && seen.insert(body).second) pending.push_back(body);
    return test(stmt);
  };
  while (!pending.empty()) {
    const clang::Stmt* next = pending.back();
    pending.pop_back();
    if (holds(next, visit)) return true;
  }
  return false;
}

inline bool reaches_pragma(const clang::Stmt& start, const Transcript& transcript,
                           llvm::function_ref<bool(const Pragma&)> test) {
  llvm::DenseSet<clang::SourceLocation> after;
  for (const Pragma& pragma : transcript.pragmas) {
    if (test(pragma) && pragma.next_token < transcript.tokens.size())
      after.insert(transcript.tokens[pragma.next_token].where);
  }
  return !after.empty() && reaches(start, [&](const clang::Stmt& stmt) {
    return (llvm::isa<clang::CompoundStmt>(stmt) && after.contains(stmt.getEndLoc())) ||
           after.contains(stmt.getBeginLoc());
  });
}

}  // namespace heddle::frontend
