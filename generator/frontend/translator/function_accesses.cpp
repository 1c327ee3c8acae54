#include "generator/frontend/translator/function_accesses.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace heddle::frontend {
namespace {

using llvm::dyn_cast;
using llvm::isa;

// The variable that an lvalue is, or is a field or a cell of.
const clang::DeclRefExpr* variable_in(const clang::Expr* expr) {
  expr = expr->IgnoreParens();
  const auto* cast = dyn_cast<clang::ImplicitCastExpr>(expr);
  if (cast != nullptr && cast->getCastKind() == clang::CK_NoOp) {
    return variable_in(cast->getSubExpr());
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(expr)) {
    return member->isArrow() ? nullptr : variable_in(member->getBase());
  }
  if (const auto* cell = dyn_cast<clang::ArraySubscriptExpr>(expr)) {
    const clang::Expr* array = cell->getBase()->IgnoreParenImpCasts();
    return array->getType()->isArrayType() ? variable_in(array) : nullptr;
  }
  return dyn_cast<clang::DeclRefExpr>(expr);
}

void collect_names(const clang::Stmt* stmt, llvm::DenseSet<const clang::Decl*>& names) {
  if (stmt == nullptr) return;
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(stmt)) names.insert(name->getDecl());
  for (const clang::Stmt* child : stmt->children()) collect_names(child, names);
}

// A call such as std::min(i, n), whose result is read at once, keeps no reference.
const clang::CallExpr* as_selection(const clang::Expr* expr) {
  const auto* call = dyn_cast<clang::CallExpr>(expr->IgnoreParens());
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  const bool selects = callee != nullptr && callee->isInStdNamespace() &&
                       callee->getIdentifier() != nullptr && call->getType()->isArithmeticType() &&
                       llvm::is_contained({"min", "max", "clamp"}, callee->getName());
  return selects ? call : nullptr;
}

}  // namespace

bool is_unevaluated(const clang::Stmt& stmt) {
  const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&stmt);
  return size != nullptr && !size->getTypeOfArgument()->isVariablyModifiedType();
}

FunctionAccesses::FunctionAccesses(const clang::FunctionDecl& function) {
  clang::CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  options.PruneTriviallyFalseEdges = false;
  graph_ = clang::CFG::buildCFG(&function, function.getBody(), &function.getASTContext(), options);
  const auto note = [&](const clang::Stmt* stmt) { in_graph_.insert(stmt); };
  if (graph_) graph_->VisitBlockStmts(note);
  scan(function.getBody());
}

llvm::ArrayRef<VariableAccess> FunctionAccesses::at(const clang::Stmt* stmt) const {
  const auto found = by_stmt_.find(stmt);
  if (found == by_stmt_.end()) return {};
  return found->second;
}

llvm::ArrayRef<VariableAccess> FunctionAccesses::to(const clang::VarDecl& variable) const {
  const auto found = by_variable_.find(&variable);
  if (found == by_variable_.end()) return {};
  return found->second;
}

void FunctionAccesses::scan(const clang::Stmt* stmt) {
  if (stmt == nullptr || is_unevaluated(*stmt)) return;
  has_handlers_ = has_handlers_ || isa<clang::CXXTryStmt>(stmt);
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(stmt)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      if (const auto* it = dyn_cast<clang::VarDecl>(declaration)) scan_extents(it->getType());
      if (const auto* it = dyn_cast<clang::TypedefNameDecl>(declaration)) {
        scan_extents(it->getUnderlyingType());
      }
    }
  }
  if (const auto* cast = dyn_cast<clang::ExplicitCastExpr>(stmt)) scan_extents(cast->getType());
  if (const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(stmt)) {
    scan_extents(size->getTypeOfArgument());
  }
  find_accesses(*stmt);
  for (const clang::Stmt* child : stmt->children()) scan(child);
}

// The graph leaves out some of the extents of variable-length arrays.
void FunctionAccesses::scan_extents(clang::QualType type) {
  if (!type->isVariablyModifiedType()) return;
  if (const clang::ArrayType* array = type->getAsArrayTypeUnsafe()) {
    if (const auto* variable = dyn_cast<clang::VariableArrayType>(array)) {
      collect_names(variable->getSizeExpr(), in_extents_);
    }
    scan_extents(array->getElementType());
  } else if (!type->getPointeeType().isNull()) {
    scan_extents(type->getPointeeType());
  }
}

void FunctionAccesses::find_accesses(const clang::Stmt& stmt) {
  if (const auto* cast = dyn_cast<clang::CastExpr>(&stmt)) {
    if (cast->getCastKind() == clang::CK_LValueToRValue || cast->getType()->isVoidType()) {
      record(stmt, cast->getSubExpr(), Effect::Read);
    }
  } else if (const auto* two = dyn_cast<clang::BinaryOperator>(&stmt)) {
    if (!two->isAssignmentOp()) return;
    record(stmt, two->getLHS(), two->isCompoundAssignmentOp() ? Effect::Update : Effect::Replace);
  } else if (const auto* one = dyn_cast<clang::UnaryOperator>(&stmt)) {
    if (one->isIncrementDecrementOp()) record(stmt, one->getSubExpr(), Effect::Update);
  } else if (const auto* name = dyn_cast<clang::DeclRefExpr>(&stmt)) {
    if (!explained_.contains(name)) record(stmt, name, Effect::Escape);
  }
}

void FunctionAccesses::record(const clang::Stmt& at, const clang::Expr* target, Effect effect) {
  if (const clang::CallExpr* call = as_selection(target)) {
    for (const clang::Expr* argument : call->arguments()) record(at, argument, effect);
  }
  const auto* choice = dyn_cast<clang::ConditionalOperator>(target->IgnoreParens());
  if (choice != nullptr && effect == Effect::Read) {
    record(at, choice->getLHS(), effect);
    record(at, choice->getRHS(), effect);
  }
  const clang::DeclRefExpr* name = variable_in(target);
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable == nullptr) return;
  if (effect == Effect::Replace && name != target->IgnoreParens()) effect = Effect::Update;
  explained_.insert(name);
  by_stmt_[&at].push_back({&at, variable, effect});
  by_variable_[variable].push_back({&at, variable, effect});
}

}  // namespace heddle::frontend
