// Lists the loops outside system headers as they are written: a template's once, and a lambda's
// with the function around it.
#pragma once

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>

#include <utility>
#include <vector>

#include "generator/frontend/frontend.h"
#include "generator/frontend/syntax.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {

class LoopCensus {
 public:
  explicit LoopCensus(Locate locate) : locate_(std::move(locate)) {}

  std::vector<WrittenLoop> take(const clang::ASTContext& context) && {
    for (const clang::Decl* decl : context.getTranslationUnitDecl()->decls()) add(decl);
    return std::move(loops_);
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
    const bool is_selectable =
        !clang::isLambdaCallOperator(&function) && function.getParentFunctionOrMethod() == nullptr;
    visit_all(function.getBody(), [&](const clang::Stmt& stmt) {
      if (is_loop(stmt) && seen_.insert(stmt.getBeginLoc()).second) {
        loops_.push_back({locate_(stmt.getBeginLoc()), locate_(stmt.getEndLoc()),
                          function.getNameAsString(), locate_(function.getLocation()),
                          is_selectable});
      }
    });
  }

  Locate locate_;
  llvm::DenseSet<clang::SourceLocation> seen_;
  std::vector<WrittenLoop> loops_;
};

}  // namespace heddle::frontend
