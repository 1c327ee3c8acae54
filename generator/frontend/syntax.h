// Questions about Clang's tree, and about all the code that running a statement may reach.
#pragma once

#include <optional>
#include <vector>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "generator/frontend/host/transcript.h"
#include "ir/type.h"

namespace heddle::frontend {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

using StmtTest = llvm::function_ref<bool(const clang::Stmt&)>;

// The `do { .. } while (0)` of a macro is none.
inline bool is_loop(const clang::Stmt& stmt) {
  const auto* tail_tested = dyn_cast<clang::DoStmt>(&stmt);
  if (tail_tested == nullptr) {
    return isa<clang::ForStmt, clang::WhileStmt, clang::CXXForRangeStmt>(stmt);
  }
  const clang::Expr* test = tail_tested->getCond()->IgnoreParenCasts();
  if (const auto* truth = dyn_cast<clang::CXXBoolLiteralExpr>(test)) return truth->getValue();
  const auto* number = dyn_cast<clang::IntegerLiteral>(test);
  return number == nullptr || !number->getValue().isZero();
}

// memset and memcpy are loops by another name.
inline bool repeats(const clang::Stmt& stmt) {
  const auto* call = dyn_cast<clang::CallExpr>(&stmt);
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

// Parents first.
inline void visit_all(const clang::Stmt* stmt, llvm::function_ref<void(const clang::Stmt&)> visit) {
  if (stmt == nullptr) return;
  visit(*stmt);
  for (const clang::Stmt* child : stmt->children()) visit_all(child, visit);
}

// Null unless it is a direct call, or a construction.
inline const clang::FunctionDecl* callee_of(const clang::Stmt& stmt) {
  if (const auto* call = dyn_cast<clang::CallExpr>(&stmt)) return call->getDirectCallee();
  const auto* made = dyn_cast<clang::CXXConstructExpr>(&stmt);
  return made != nullptr ? made->getConstructor() : nullptr;
}

// Like `holds`, but also looks in the functions that are called.
inline bool reaches(const clang::Stmt& start, StmtTest test) {
  std::vector<const clang::Stmt*> pending{&start};
  llvm::SmallPtrSet<const clang::Stmt*, 16> seen;
  const auto visit = [&](const clang::Stmt& stmt) {
    const clang::FunctionDecl* callee = callee_of(stmt);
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
    return (isa<clang::CompoundStmt>(stmt) && after.contains(stmt.getEndLoc())) ||
           after.contains(stmt.getBeginLoc());
  });
}

// Null unless `stmt` is the name of a variable.
inline const clang::VarDecl* variable_named(const clang::Stmt* stmt) {
  const auto* name = llvm::dyn_cast_or_null<clang::DeclRefExpr>(stmt);
  return name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

inline bool is_in_system_header(const clang::Decl& it) {
  return it.getASTContext().getSourceManager().isInSystemHeader(it.getLocation());
}

// The list that a map of lists has for `key`, which may be none.
template <typename Map, typename List = typename Map::mapped_type>
llvm::ArrayRef<typename List::value_type> listed_for(const Map& lists, typename Map::key_type key) {
  const auto found = lists.find(key);
  if (found == lists.end()) return {};
  return found->second;
}

inline bool is_global(const clang::VarDecl* variable) {
  return variable != nullptr && variable->hasGlobalStorage() && !variable->isStaticLocal();
}

inline clang::PrintingPolicy policy_of(const clang::ASTContext& context) {
  clang::PrintingPolicy policy(context.getLangOpts());
  policy.SuppressUnwrittenScope = 1;
  return policy;
}

// How a float of 16 bits lies in memory. Nothing for any other type.
inline std::optional<ir::Scalar> half_of(clang::QualType type) {
  if (type->isFloat16Type()) return ir::Scalar::F16;
  if (type->isBFloat16Type()) return ir::Scalar::BF16;
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || record->isAggregate() ||
      !record->getDeclContext()->getRedeclContext()->isTranslationUnit())
    return std::nullopt;
  if (record->getName() == "__half") return ir::Scalar::F16;
  if (llvm::is_contained({"__nv_bfloat16", "__hip_bfloat16", "hip_bfloat16"}, record->getName()))
    return ir::Scalar::BF16;
  return std::nullopt;
}

inline bool is_to_base(const clang::CastExpr& cast) {
  return cast.getCastKind() == clang::CK_DerivedToBase ||
         cast.getCastKind() == clang::CK_UncheckedDerivedToBase;
}

}  // namespace heddle::frontend
