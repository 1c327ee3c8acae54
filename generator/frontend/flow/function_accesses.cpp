#include "generator/frontend/flow/function_accesses.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "generator/frontend/syntax.h"

namespace heddle::frontend {
namespace {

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

const clang::Stmt* statement_at(const Point& point) {
  const auto element = (*point.block)[point.index].getAs<clang::CFGStmt>();
  return element ? element->getStmt() : nullptr;
}

bool is_unevaluated(const clang::Stmt& stmt) {
  const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&stmt);
  return size != nullptr && !size->getTypeOfArgument()->isVariablyModifiedType();
}

FunctionAccesses::FunctionAccesses(const clang::FunctionDecl& function,
                                   const Directives& directives, const Construct* around)
    : directives_(directives), around_(around) {
  clang::CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  options.PruneTriviallyFalseEdges = false;
  graph_ = clang::CFG::buildCFG(&function, function.getBody(), &function.getASTContext(), options);
  if (graph_) llvm::for_each(*graph_, [&](const clang::CFGBlock* it) { note_points(*it); });
  scan(function.getBody());
}

void FunctionAccesses::note_points(const clang::CFGBlock& block) {
  for (unsigned index = 0; index < block.size(); ++index) {
    const clang::Stmt* stmt = statement_at({&block, index});
    if (stmt == nullptr) continue;
    points_[stmt].push_back({&block, index});
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(stmt)) {
      for (const clang::Decl* it : declarations->decls()) declared_at_[it] = {&block, index};
    }
  }
}

llvm::ArrayRef<Point> FunctionAccesses::points_of(const clang::Stmt* stmt) const {
  return listed_for(points_, stmt);
}

std::optional<Point> FunctionAccesses::declaration_of(const clang::VarDecl& variable) const {
  const auto found = declared_at_.find(&variable);
  return found == declared_at_.end() ? std::nullopt : std::optional(found->second);
}

void FunctionAccesses::count(const VariableAccess& access, AccessCounts& counts) const {
  ++counts.all;
  if (access.effect != Effect::Read) ++counts.writes;
  if (access.effect == Effect::Escape) ++counts.escapes;
  if (points_of(access.at).empty()) ++counts.off_graph;
}

llvm::ArrayRef<VariableAccess> FunctionAccesses::at(const clang::Stmt* stmt) const {
  return listed_for(by_stmt_, stmt);
}

llvm::ArrayRef<VariableAccess> FunctionAccesses::to(const clang::VarDecl& variable) const {
  return listed_for(by_variable_, &variable);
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
  const size_t depth = open_.size();
  for (const Construct* construct : directives_.governing(stmt)) {
    const Construct* it = around_;
    while (it != nullptr && it != construct) it = it->outer;
    if (it == nullptr) open_.push_back(construct);
  }
  find_accesses(*stmt);
  for (const clang::Stmt* child : stmt->children()) scan(child);
  open_.resize(depth);
}

// What an access in the open constructs does to the original, if anything.
std::optional<Effect> FunctionAccesses::on_original(const clang::VarDecl& variable,
                                                    Effect effect) const {
  for (const Construct* construct : llvm::reverse(open_)) {
    const Directive& directive = construct->directive;
    if (const Copy* copy = construct->copy_of(variable)) {
      if (!copy->has_value) return std::nullopt;
      effect = Effect::Read;
    } else if (effect == Effect::Replace &&
               (!directive.obstacle.empty() ||
                std::ranges::count(directive.reductions, variable.getNameAsString(),
                                   &NamedReduction::name) > 0)) {
      effect = Effect::Update;
    }
  }
  return effect;
}

// The graph leaves out some of the extents of variable-length arrays.
void FunctionAccesses::scan_extents(clang::QualType type) {
  if (!type->isVariablyModifiedType()) return;
  if (const clang::ArrayType* array = type->getAsArrayTypeUnsafe()) {
    if (const auto* variable = dyn_cast<clang::VariableArrayType>(array)) {
      visit_all(variable->getSizeExpr(),
                [&](auto& it) { in_extents_.insert(variable_named(&it)); });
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
  const clang::VarDecl* variable = variable_named(name);
  if (variable == nullptr) return;
  if (effect == Effect::Replace && name != target->IgnoreParens()) effect = Effect::Update;
  explained_.insert(name);
  const std::optional<Effect> seen = on_original(*variable, effect);
  if (!seen) return;
  const VariableAccess access{&at, variable, *seen};
  by_stmt_[&at].push_back(access);
  by_variable_[variable].push_back(access);
  count(access, counts_[variable]);
}

}  // namespace heddle::frontend
