// Code that asks whether the compiler, and not the running program, is working it out.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include <optional>

#include "generator/frontend/syntax.h"

namespace heddle::frontend {

// Whether C++ has the compiler work out the variable's first value.
inline bool is_constant_initialized(const clang::VarDecl& variable) {
  return variable.getASTContext().getLangOpts().CPlusPlus && variable.hasInit() &&
         variable.hasConstantInitialization();
}

inline bool asks_for_mode(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  return call.getBuiltinCallee() == clang::Builtin::BI__builtin_is_constant_evaluated ||
         (callee != nullptr && callee->isInStdNamespace() && callee->getIdentifier() != nullptr &&
          callee->getName() == "is_constant_evaluated");
}

// Of `std::is_constant_evaluated` or `__builtin_constant_p`. The latter may say no of anything that
// only an optimizer would find constant.
inline std::optional<bool> answer_of_compiler(const clang::CallExpr& call,
                                              bool is_constant_evaluated,
                                              const clang::ASTContext& context) {
  if (asks_for_mode(call)) return is_constant_evaluated;
  if (call.getBuiltinCallee() != clang::Builtin::BI__builtin_constant_p) return std::nullopt;
  const clang::Expr* operand = call.getArg(0);
  if (is_constant_evaluated) return true;
  if (context.getLangOpts().CPlusPlus) return operand->isCXX11ConstantExpr(context);
  return operand->isEvaluatable(context) &&
         !holds(operand, [](auto& it) { return variable_named(&it) != nullptr; });
}

// Whether the value may depend on the answer. The library asks only to choose a quicker way.
inline bool asks_compiler(const clang::Expr& expr, const clang::ASTContext& context) {
  return reaches(expr, [&](const clang::Stmt& it) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&it);
    const auto* branch = llvm::dyn_cast<clang::IfStmt>(&it);
    const bool asks = call != nullptr
                          ? asks_for_mode(*call) ||
                                call->getBuiltinCallee() == clang::Builtin::BI__builtin_constant_p
                          : branch != nullptr && branch->isConsteval();
    return asks && !context.getSourceManager().isInSystemHeader(it.getBeginLoc());
  });
}

}  // namespace heddle::frontend
