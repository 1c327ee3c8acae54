#include "generator/frontend/translator/variable_flow.h"

#include <clang/AST/Expr.h>

namespace heddle::frontend {
namespace {

using llvm::dyn_cast;

// Where the value that a variable holds may come from.
constexpr unsigned from_outside = 1;
constexpr unsigned from_this_run = 2;
constexpr unsigned from_finished_run = 4;

}  // namespace

VariableFlow::VariableFlow(const clang::FunctionDecl& owner, llvm::ArrayRef<const clang::Stmt*> run,
                           AccessCache& cache)
    : owner_(owner), function_(cache.try_emplace(&owner, owner).first->second) {
  for (const clang::Stmt* stmt : run) scan(stmt);
}

void VariableFlow::scan(const clang::Stmt* stmt) {
  if (stmt == nullptr) return;
  inside_.insert(stmt);
  if (is_unevaluated(*stmt)) return;
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(stmt)) {
    declared_inside_.insert(declarations->decl_begin(), declarations->decl_end());
  }
  const auto* name = dyn_cast<clang::DeclRefExpr>(stmt);
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable != nullptr && variable->getDeclContext() == &owner_ && variable->hasLocalStorage() &&
      !variable->isInitCapture() && !declared_inside_.contains(variable)) {
    outer_variables_.insert(variable);
  }
  for (const clang::Stmt* child : stmt->children()) scan(child);
}

VariableUse VariableFlow::use_of(const clang::VarDecl& variable) const {
  const clang::QualType type = variable.getType();
  VariableUse use;
  use.escapes = function_.graph() == nullptr || !variable.hasLocalStorage() ||
                variable.getDeclContext() != &owner_ || type->isReferenceType() ||
                type.isVolatileQualified() || type.isDestructedType() != clang::QualType::DK_none ||
                variable.hasAttrs();  // `cleanup` is one.
  use.is_live = function_.is_in_extent(variable);
  bool is_used_inside = false;
  bool is_written_inside = false;
  for (const VariableAccess& access : function_.to(variable)) {
    use.is_written = use.is_written || access.effect != Effect::Read;
    if (inside_.contains(access.at)) {
      is_used_inside = true;
      is_written_inside = is_written_inside || access.effect != Effect::Read;
      continue;
    }
    use.is_used_outside = true;
    use.escapes = use.escapes || access.effect == Effect::Escape;
    use.is_live = use.is_live || function_.has_handlers() || !function_.is_in_graph(access.at);
  }
  if (use.escapes) use.is_written = use.is_live = true;
  use.is_read_first = function_.graph() == nullptr || function_.is_in_extent(variable);
  if (!is_written_inside) {
    use.is_read_first = use.is_read_first || is_used_inside;
  } else if (function_.graph() != nullptr) {
    follow_values(variable, use);
  }
  return use;
}

void VariableFlow::follow_values(const clang::VarDecl& variable, VariableUse& use) const {
  const clang::CFG& graph = *function_.graph();
  std::vector<unsigned> at_start(graph.getNumBlockIDs());
  std::vector<const clang::CFGBlock*> pending{&graph.getEntry()};
  if (function_.has_handlers()) pending.assign(graph.begin(), graph.end());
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
  for (const VariableAccess& access : function_.at(stmt)) {
    if (access.variable != &variable) continue;
    if (access.effect == Effect::Replace) return is_inside ? from_this_run : from_outside;
    use.is_live = use.is_live || (origins & from_finished_run) != 0;
    use.is_read_first = use.is_read_first || (is_inside && origins != from_this_run);
    if (is_inside && access.effect != Effect::Read) origins |= from_this_run;
  }
  return origins;
}

}  // namespace heddle::frontend
