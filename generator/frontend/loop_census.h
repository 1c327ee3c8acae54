// Lists the loops outside system headers as they are written: a template's once, and a lambda's
// with the function around it. It also notes what a guess at their work needs.
#pragma once

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "generator/frontend/frontend.h"
#include "generator/frontend/syntax.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {

class LoopCensus {
 public:
  explicit LoopCensus(Locate locate) : locate_(std::move(locate)) {}

  void take(const clang::ASTContext& context, InputFile& input) && {
    for (const clang::Decl* decl : context.getTranslationUnitDecl()->decls()) add(decl);
    input.loops = std::move(loops_);
    input.calls = std::move(calls_);
  }

 private:
  void add(const clang::Decl* decl) {
    if (decl == nullptr || is_in_system_header(*decl)) return;
    if (const auto* pattern = llvm::dyn_cast<clang::TemplateDecl>(decl)) {
      add(pattern->getTemplatedDecl());
    } else if (const auto* befriended = llvm::dyn_cast<clang::FriendDecl>(decl)) {
      add(befriended->getFriendDecl());
    } else if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(decl)) {
      if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(decl)) add_body(*function);
      for (const clang::Decl* member : scope->decls()) add(member);
    }
  }

  void add_body(const clang::FunctionDecl& function) {
    if (!function.doesThisDeclarationHaveABody() || function.isDefaulted()) return;
    add(function.getBody(), function, std::nullopt);
  }

  void add(const clang::Stmt* stmt, const clang::FunctionDecl& function,
           std::optional<size_t> loop) {
    if (stmt == nullptr) return;
    if (is_loop(*stmt) && seen_.insert(stmt->getBeginLoc()).second) {
      const bool is_selectable = !clang::isLambdaCallOperator(&function) &&
                                 function.getParentFunctionOrMethod() == nullptr;
      loops_.push_back({locate_(stmt->getBeginLoc()), locate_(stmt->getEndLoc()),
                        function.getNameAsString(), locate_(function.getLocation()), is_selectable,
                        loop, trips_of(*stmt, function.getASTContext())});
      loop = loops_.size() - 1;
    }
    if (loop && isa<clang::BinaryOperator, clang::ArraySubscriptExpr, clang::CallExpr>(stmt))
      ++loops_[*loop].operations;
    const clang::FunctionDecl* callee = callee_of(*stmt);
    if (callee != nullptr && !is_in_system_header(*callee))
      calls_.push_back({function.getNameAsString(), callee->getNameAsString(), loop});
    if (const auto* name = dyn_cast<clang::OverloadExpr>(stmt))
      calls_.push_back({function.getNameAsString(), name->getName().getAsString(), loop});
    for (const clang::Stmt* child : stmt->children()) add(child, function, loop);
  }

  // A loop with no counter is likelier to converge, or to read input, than to walk an array.
  static double trips_of(const clang::Stmt& loop, const clang::ASTContext& context) {
    constexpr double counted = 1000;
    constexpr double uncounted = 30;
    const auto* header = dyn_cast<clang::ForStmt>(&loop);
    if (header == nullptr) return isa<clang::CXXForRangeStmt>(loop) ? counted : uncounted;
    const auto* test = llvm::dyn_cast_or_null<clang::BinaryOperator>(header->getCond());
    clang::Expr::EvalResult end;
    if (test == nullptr ||
        (test->getOpcode() != clang::BO_LT && test->getOpcode() != clang::BO_LE) ||
        test->getRHS()->isInstantiationDependent() || !test->getRHS()->EvaluateAsInt(end, context))
      return counted;
    return std::max(end.Val.getInt().roundToDouble(end.Val.getInt().isSigned()), 1.0);
  }

  Locate locate_;
  llvm::DenseSet<clang::SourceLocation> seen_;
  std::vector<WrittenLoop> loops_;
  std::vector<WrittenCall> calls_;
};

}  // namespace heddle::frontend
