// Code from which control never comes back, such as the failing side of an assert.
#pragma once

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <utility>

#include "generator/frontend/syntax.h"

namespace heddle::frontend {

inline bool may_jump(const clang::Stmt* stmt) {
  return holds(stmt, [](const clang::Stmt& it) {
    return isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt,
               clang::IndirectGotoStmt>(it);
  });
}

// `while (1) {}`, with which firmware halts.
inline bool halts(const clang::Stmt& stmt) {
  const auto* plain = dyn_cast<clang::WhileStmt>(&stmt);
  const auto* counted = dyn_cast<clang::ForStmt>(&stmt);
  if (plain == nullptr && counted == nullptr) return false;
  const clang::Expr* test = plain != nullptr ? plain->getCond() : counted->getCond();
  if (test != nullptr) {
    const auto* truth = dyn_cast<clang::CXXBoolLiteralExpr>(test->IgnoreParenImpCasts());
    const auto* number = dyn_cast<clang::IntegerLiteral>(test->IgnoreParenImpCasts());
    if (truth != nullptr ? !truth->getValue() : number == nullptr || number->getValue().isZero())
      return false;
  }
  return !holds(
      plain != nullptr ? plain->getBody() : counted->getBody(),
      [](const clang::Stmt& it) { return !isa<clang::CompoundStmt, clang::NullStmt>(it); });
}

// `depth` is how many calls it may still look into.
inline bool never_returns(const clang::Stmt* stmt, int depth = 3) {
  if (const auto* expr = llvm::dyn_cast_or_null<clang::Expr>(stmt)) stmt = expr->IgnoreParenCasts();
  if (stmt == nullptr) return false;
  const auto ends = [&](const clang::Stmt* it) { return never_returns(it, depth); };
  if (const auto* call = dyn_cast<clang::CallExpr>(stmt)) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (callee == nullptr || callee->getBuiltinID() == clang::Builtin::BI__builtin_unreachable)
      return false;
    const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
    if (callee->isNoReturn()) return true;
    return depth > 0 && !callee->isWeak() && (method == nullptr || !method->isVirtual()) &&
           never_returns(callee->getBody(), depth - 1);
  }
  if (const auto* block = dyn_cast<clang::CompoundStmt>(stmt)) {
    const auto* last = llvm::find_if(block->body(), ends);
    return last != block->body_end() && std::none_of(block->body_begin(), last, may_jump);
  }
  if (const auto* it = dyn_cast<clang::BinaryOperator>(stmt))
    return it->isCommaOp() && (ends(it->getLHS()) || ends(it->getRHS()));
  if (const auto* it = dyn_cast<clang::StmtExpr>(stmt)) return ends(it->getSubStmt());
  if (const auto* it = dyn_cast<clang::DoStmt>(stmt)) return ends(it->getBody());
  return isa<clang::CXXThrowExpr>(stmt) || halts(*stmt);
}

// Where a list's last words start: statements without loops or jumps, up to one that never returns.
inline std::optional<size_t> ending_in(llvm::ArrayRef<const clang::Stmt*> list) {
  const auto* last = llvm::find_if(list, [](const clang::Stmt* it) {
    return never_returns(it) && (halts(*it) || (!holds(it, is_loop) && !may_jump(it)));
  });
  if (last == list.end()) return std::nullopt;
  while (last != list.begin() && !may_jump(last[-1]) && !holds(last[-1], is_loop)) --last;
  return last - list.begin();
}

}  // namespace heddle::frontend
