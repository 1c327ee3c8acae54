// Questions about Clang's tree that several parts of the translator ask.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace heddle::frontend {

inline bool is_global(const clang::VarDecl* variable) {
  return variable != nullptr && variable->hasGlobalStorage() && !variable->isStaticLocal();
}

inline clang::PrintingPolicy policy_of(const clang::ASTContext& context) {
  clang::PrintingPolicy policy(context.getLangOpts());
  policy.SuppressUnwrittenScope = 1;
  return policy;
}

inline bool is_to_base(const clang::CastExpr& cast) {
  return cast.getCastKind() == clang::CK_DerivedToBase ||
         cast.getCastKind() == clang::CK_UncheckedDerivedToBase;
}

}  // namespace heddle::frontend
