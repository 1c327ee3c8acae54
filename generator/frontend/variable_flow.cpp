#include "generator/frontend/variable_flow.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Analysis/CFG.h>

namespace heddle::frontend {
namespace {

using llvm::dyn_cast;
using llvm::isa;

// Where the value that a variable holds may come from.
constexpr unsigned from_outside = 1;
constexpr unsigned from_this_run = 2;
constexpr unsigned from_finished_run = 4;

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

void collect_names(const clang::Stmt* stmt, std::set<const clang::Decl*>& names) {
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

VariableFlow::VariableFlow(const clang::FunctionDecl& owner, llvm::ArrayRef<const clang::Stmt*> run)
    : owner_(owner), run_(run.begin(), run.end()) {
  clang::CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  options.PruneTriviallyFalseEdges = false;
  graph_ = clang::CFG::buildCFG(&owner, owner.getBody(), &owner.getASTContext(), options);
  const auto note = [&](const clang::Stmt* stmt) { in_graph_.insert(stmt); };
  if (graph_) graph_->VisitBlockStmts(note);
  scan(owner.getBody(), /*is_inside=*/false);
}

VariableFlow::~VariableFlow() = default;

void VariableFlow::scan(const clang::Stmt* stmt, bool is_inside) {
  if (stmt == nullptr) return;
  is_inside = is_inside || llvm::is_contained(run_, stmt);
  if (is_inside) inside_.insert(stmt);
  has_handlers_ = has_handlers_ || isa<clang::CXXTryStmt>(stmt);
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(stmt)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      if (is_inside) declared_inside_.insert(declaration);
      if (const auto* it = dyn_cast<clang::VarDecl>(declaration)) scan_extents(it->getType());
      if (const auto* it = dyn_cast<clang::TypedefNameDecl>(declaration)) {
        scan_extents(it->getUnderlyingType());
      }
    }
  }
  if (const auto* cast = dyn_cast<clang::ExplicitCastExpr>(stmt)) scan_extents(cast->getType());
  if (const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(stmt)) {
    if (!size->getTypeOfArgument()->isVariablyModifiedType()) return;
    scan_extents(size->getTypeOfArgument());
  }
  find_accesses(*stmt);
  for (const clang::Stmt* child : stmt->children()) scan(child, is_inside);
}

// The graph leaves out some of the extents of variable-length arrays.
void VariableFlow::scan_extents(clang::QualType type) {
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

void VariableFlow::find_accesses(const clang::Stmt& stmt) {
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
    const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
    if (variable == nullptr) return;
    if (!explained_.contains(name)) record(stmt, name, Effect::Escape);
    if (inside_.contains(name) && variable->getDeclContext() == &owner_ &&
        variable->hasLocalStorage() && !variable->isInitCapture() &&
        !declared_inside_.contains(variable) && !llvm::is_contained(outer_variables_, variable)) {
      outer_variables_.push_back(variable);
    }
  }
}

void VariableFlow::record(const clang::Stmt& at, const clang::Expr* target, Effect effect) {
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
  accesses_.insert({&at, {variable, effect}});
}

VariableUse VariableFlow::use_of(const clang::VarDecl& variable) const {
  const clang::QualType type = variable.getType();
  VariableUse use;
  use.escapes = !graph_ || !variable.hasLocalStorage() || variable.getDeclContext() != &owner_ ||
                type->isReferenceType() || type.isVolatileQualified() ||
                type.isDestructedType() != clang::QualType::DK_none ||
                variable.hasAttrs();  // `cleanup` is one.
  use.is_live = in_extents_.contains(&variable);
  for (const auto& [stmt, access] : accesses_) {
    if (access.variable != &variable) continue;
    use.is_written = use.is_written || access.effect != Effect::Read;
    if (inside_.contains(stmt)) continue;
    use.is_used_outside = true;
    use.escapes = use.escapes || access.effect == Effect::Escape;
    use.is_live = use.is_live || has_handlers_ || !in_graph_.contains(stmt);
  }
  if (use.escapes) use.is_written = use.is_live = true;
  use.is_read_first = !graph_ || in_extents_.contains(&variable);
  if (graph_) follow_values(variable, use);
  return use;
}

void VariableFlow::follow_values(const clang::VarDecl& variable, VariableUse& use) const {
  std::vector<unsigned> at_start(graph_->getNumBlockIDs());
  std::vector<const clang::CFGBlock*> pending{&graph_->getEntry()};
  if (has_handlers_) pending.assign(graph_->begin(), graph_->end());
  for (const clang::CFGBlock* block : pending) at_start[block->getBlockID()] = from_outside;
  while (!pending.empty()) {
    const clang::CFGBlock* block = pending.back();
    pending.pop_back();
    unsigned origins = at_start[block->getBlockID()];
    for (const clang::CFGElement& element : *block) {
      if (const auto stmt = element.getAs<clang::CFGStmt>()) {
        origins = after(stmt->getStmt(), origins, variable, use);
      }
    }
    for (const clang::CFGBlock* next : block->succs()) {
      if (next == nullptr || (origins & ~at_start[next->getBlockID()]) == 0) continue;
      at_start[next->getBlockID()] |= origins;
      pending.push_back(next);
    }
  }
}

unsigned VariableFlow::after(const clang::Stmt* stmt, unsigned origins,
                             const clang::VarDecl& variable, VariableUse& use) const {
  // The graph makes up statements of its own for declarations.
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(stmt)) {
    return llvm::is_contained(declaration->decls(), &variable) ? from_outside : origins;
  }
  const bool is_inside = inside_.contains(stmt);
  if (!is_inside && (origins & from_this_run) != 0) {
    origins = (origins & ~from_this_run) | from_finished_run;
  }
  for (const auto& [at, access] : llvm::make_range(accesses_.equal_range(stmt))) {
    if (access.variable != &variable) continue;
    if (access.effect == Effect::Replace) return is_inside ? from_this_run : from_outside;
    use.is_live = use.is_live || (origins & from_finished_run) != 0;
    use.is_read_first = use.is_read_first || (is_inside && origins != from_this_run);
    if (is_inside && access.effect != Effect::Read) origins |= from_this_run;
  }
  return origins;
}

}  // namespace heddle::frontend
