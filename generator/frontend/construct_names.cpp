#include "generator/frontend/construct_names.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>

#include "generator/frontend/flow/function_accesses.h"
#include "generator/frontend/syntax.h"
#include "generator/frontend/translator/limits.h"

namespace heddle::frontend {
namespace {

using llvm::is_contained;

// A variable, or a member of `this`.
const clang::ValueDecl* named_by(const clang::Stmt& stmt) {
  if (const auto* member = dyn_cast<clang::MemberExpr>(&stmt)) {
    const bool is_own = llvm::isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts());
    return is_own ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  }
  return variable_named(&stmt);
}

// The variable that `for (i = 0; ..)` starts with.
const clang::ValueDecl* outer_counter_of(const clang::Stmt& loop) {
  const auto* header = dyn_cast<clang::ForStmt>(&loop);
  const auto* start = llvm::dyn_cast_or_null<clang::Expr>(header ? header->getInit() : nullptr);
  const clang::ValueDecl* counter = nullptr;
  holds(start, [&](const clang::Stmt& it) { return (counter = named_by(it)) != nullptr; });
  return counter;
}

bool is_too_large_to_copy(const clang::VarDecl& variable) {
  const clang::QualType type = variable.getType().getNonReferenceType();
  return type->isArrayType() && (type->isIncompleteType() || !type->isConstantSizeType() ||
                                 variable.getASTContext().getTypeSizeInChars(type).getQuantity() >
                                     limits::local_array_bytes);
}

bool only_gives_a_value(llvm::StringRef name, clang::ASTContext& context) {
  if (name.starts_with("omp_get_") ||
      is_contained({"omp_in_parallel", "sizeof", "size", "empty", "min", "max"}, name))
    return true;
  const auto found = context.getTranslationUnitDecl()->lookup(&context.Idents.get(name));
  return !found.empty() && llvm::all_of(found, [&](const clang::NamedDecl* it) {
    const clang::FunctionDecl* function = it->getAsFunction();
    if (function == nullptr) return llvm::isa<clang::TypeDecl>(it);
    return function->hasBody() && !holds(function->getBody(), [&](const clang::Stmt& stmt) {
             const auto* expr = dyn_cast<clang::Expr>(&stmt);
             return expr != nullptr && expr->HasSideEffects(context);
           });
  });
}

class NameFinder {
 public:
  NameFinder(Construct& construct, clang::ASTContext& context)
      : construct_(construct), directive_(construct.directive), context_(context) {
    visit_all(construct.stmt, [&](const clang::Stmt& it) { note(it); });
  }

  void find(const llvm::StringSet<>& thread_privates, llvm::ArrayRef<const Directive*> nested) {
    for (const std::string& callee : directive_.callees) {
      if (!only_gives_a_value(callee, context_)) refuse(fmt::format("a clause calls '{}'", callee));
    }
    find_loops();
    for (const NamedReduction& it : directive_.reductions)
      construct_.reductions.push_back(use_named(it.name));
    for (const NamedStep& it : directive_.steps) {
      const clang::Expr* use = use_named(it.name);
      construct_.steps.push_back(use && !is_contained(counters_, named_by(*use)) ? use : nullptr);
    }
    for (const auto& [variable, use] : outer_) {
      if (variable->getIdentifier() != nullptr) add_copy_if_any(*variable, use, nested);
    }
    reaches(*construct_.stmt, [&](const clang::Stmt& it) {
      const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(named_by(it));
      if (variable != nullptr) check_use(*variable, it, thread_privates);
      return false;
    });
  }

 private:
  struct Use {
    const clang::Expr* first = nullptr;
    bool may_write = false;
  };

  void note(const clang::Stmt& stmt) {
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(&stmt))
      declared_.insert(declarations->decl_begin(), declarations->decl_end());
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&stmt)) {
      const clang::CXXMethodDecl& body = *lambda->getCallOperator();
      declared_.insert(body.param_begin(), body.param_end());
    }
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&stmt);
    if (cast != nullptr && (cast->getCastKind() == clang::CK_LValueToRValue ||
                            (cast->isGLValue() && cast->getType().isConstQualified())))
      reads_.insert(variable_in(cast->getSubExpr()));
    const clang::ValueDecl* variable = named_by(stmt);
    if (variable == nullptr) return;
    names_.insert(&stmt);
    if (declared_.contains(variable)) return;
    Use& use = outer_.insert({variable, {llvm::cast<clang::Expr>(&stmt)}}).first->second;
    const clang::QualType type = variable->getType().getNonReferenceType();
    use.may_write |= !reads_.contains(&stmt) && !type.isConstant(context_);
  }

  const clang::Expr* use_named(const std::string& name) const {
    for (const auto& [variable, use] : outer_) {
      if (variable->getNameAsString() == name) return use.first;
    }
    return nullptr;
  }

  void find_loops() {
    const clang::Stmt* loop = construct_.stmt;
    while (loop != nullptr && std::ssize(construct_.loops) < directive_.loops && is_loop(*loop)) {
      construct_.loops.push_back(loop);
      counters_.push_back(outer_counter_of(*loop));
      const clang::Stmt* body = nullptr;
      for (const clang::Stmt* child : loop->children()) body = child;
      loop = body->IgnoreContainers();
    }
    if (std::ssize(construct_.loops) < directive_.loops)
      refuse("it needs as many 'for' loops as it applies to, with nothing between them");
  }

  void add_copy_if_any(const clang::ValueDecl& variable, const Use& use,
                       llvm::ArrayRef<const Directive*> nested) {
    const std::string name = variable.getNameAsString();
    const bool is_first = is_contained(directive_.first_privates, name);
    const bool is_counter = is_contained(counters_, &variable);
    const auto is_named = [&](const auto& it) { return it.name == name; };
    if (is_contained(directive_.last_privates, name)) {
      if (is_first && use.may_write)
        refuse(fmt::format("the last value of '{}' depends on the threads", name));
    } else if (is_contained(directive_.privates, name) ||
               (is_counter && !directive_.keeps_counters &&
                llvm::none_of(directive_.steps, is_named))) {
      add_copy(variable, /*has_value=*/false);
    } else if (use.may_write && !is_counter && llvm::none_of(directive_.reductions, is_named) &&
               llvm::none_of(directive_.steps, is_named) &&
               (is_first || is_copied_unasked(variable, nested))) {
      add_copy(variable, /*has_value=*/true);
    }
  }

  bool is_copied_unasked(const clang::ValueDecl& declaration,
                         llvm::ArrayRef<const Directive*> nested) {
    const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    if (variable == nullptr) return false;
    const std::string name = variable->getNameAsString();
    if (directive_.is_task && !directive_.starts_threads)
      return !directive_.shares_all && !is_contained(directive_.shared, name) &&
             !is_shared_by_team(*variable);
    if (!directive_.copies_scalars || is_contained(directive_.mapped, name) ||
        !variable->getType().getNonReferenceType()->isScalarType())
      return false;
    // OpenACC also shares what a `data` around it names, and what its gangs reduce.
    for (const Construct* it = construct_.outer; directive_.is_openacc && it; it = it->outer) {
      if (is_contained(it->directive.mapped, name)) return false;
    }
    if (directive_.is_openacc && directive_.loops == 0 && llvm::any_of(nested, [&](auto* it) {
          return std::ranges::count(it->reductions, name, &NamedReduction::name) > 0;
        }))
      return false;
    if (variable->hasGlobalStorage())
      refuse(fmt::format("the device may have a '{}' of its own", name));
    return true;
  }

  bool is_shared_by_team(const clang::VarDecl& variable) const {
    const clang::SourceManager& sources = context_.getSourceManager();
    const std::string name = variable.getNameAsString();
    for (const Construct* it = construct_.outer; it != nullptr; it = it->outer) {
      const Directive& around = it->directive;
      if (it->copy_of(variable) != nullptr || is_contained(around.last_privates, name) ||
          std::ranges::count(around.reductions, name, &NamedReduction::name) > 0)
        return false;
      if (!around.starts_threads) continue;
      return variable.hasGlobalStorage() ||
             sources.isBeforeInTranslationUnit(variable.getLocation(), it->stmt->getBeginLoc());
    }
    return variable.hasGlobalStorage();
  }

  void add_copy(const clang::ValueDecl& declaration, bool has_value) {
    const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    const clang::QualType type = declaration.getType().getNonReferenceType();
    const clang::QualType element = context_.getBaseElementType(type);
    if (variable != nullptr && is_too_large_to_copy(*variable) && !has_value &&
        variable->hasLocalStorage() && !variable->getType()->isReferenceType()) {
      construct_.borrowed.push_back(variable);
      directive_.voids_promises = true;
    } else if (variable == nullptr || is_too_large_to_copy(*variable) ||
               !(has_value ? element.isTriviallyCopyableType(context_)
                           : element.isTrivialType(context_))) {
      refuse(fmt::format("the device cannot make a copy of '{}'", declaration.getNameAsString()));
    } else {
      construct_.copies.push_back({variable, has_value});
    }
  }

  void check_use(const clang::VarDecl& variable, const clang::Stmt& use,
                 const llvm::StringSet<>& thread_privates) {
    const std::string name = variable.getNameAsString();
    const bool changes_thread =
        directive_.starts_team || directive_.is_task || directive_.is_offloaded;
    if (changes_thread && variable.hasGlobalStorage() &&
        (variable.getTLSKind() != clang::VarDecl::TLS_None || thread_privates.contains(name)))
      refuse(fmt::format("each thread keeps its own '{}'", name));
    if (names_.contains(&use)) return;
    const auto is_it = [&](const clang::Decl* it) {
      return it != nullptr && it->getCanonicalDecl() == variable.getCanonicalDecl();
    };
    if (llvm::any_of(construct_.copies, [&](const Copy& it) { return is_it(it.variable); }) ||
        llvm::any_of(construct_.borrowed, is_it) ||
        llvm::any_of(construct_.reductions, [&](auto* it) { return it && is_it(named_by(*it)); }))
      refuse(fmt::format("a function that it calls uses the original '{}', not the copy", name));
  }

  void refuse(std::string why) {
    if (directive_.obstacle.empty()) directive_.obstacle = std::move(why);
  }

  Construct& construct_;
  Directive& directive_;
  clang::ASTContext& context_;
  llvm::MapVector<const clang::ValueDecl*, Use> outer_;
  llvm::DenseSet<const clang::Decl*> declared_;
  llvm::DenseSet<const clang::Stmt*> names_, reads_;
  std::vector<const clang::ValueDecl*> counters_;
};

}  // namespace

void look_up_names(Construct& construct, const llvm::StringSet<>& thread_privates,
                   llvm::ArrayRef<const Directive*> nested, clang::ASTContext& context) {
  NameFinder(construct, context).find(thread_privates, nested);
}

}  // namespace heddle::frontend
