#include "generator/frontend/flow/variable_flow.h"

#include <clang/AST/Expr.h>

#include "generator/frontend/syntax.h"

namespace heddle::frontend {
namespace {

Liveness& liveness_in(AccessCache& cache, const clang::FunctionDecl& owner,
                      const Directives& directives, const Construct* around) {
  return cache.try_emplace({&owner, around}, owner, directives, around).first->second;
}

}  // namespace

// Nothing if the rest of the block leaves the variable alone.
std::optional<bool> Liveness::Range::is_read_next(const Point& point) const {
  const auto next = events.lower_bound({point.block->getBlockID(), point.index});
  if (next == events.end() || next->first.first != point.block->getBlockID()) return std::nullopt;
  return next->second;
}

bool Liveness::is_live(const clang::VarDecl& variable, const Point& point) {
  if (!ranges_.contains(&variable)) ranges_.emplace(&variable, range_of(variable));
  const Range& range = ranges_.at(&variable);
  return range.is_read_next(point).value_or(range.is_live_after.contains(point.block));
}

Liveness::Range Liveness::range_of(const clang::VarDecl& variable) const {
  Range range;
  std::vector<const clang::CFGBlock*> pending;
  const auto add = [&](const Point& point, bool is_read) {
    range.events[{point.block->getBlockID(), point.index}] |= is_read;
    pending.push_back(point.block);
  };
  if (const std::optional<Point> point = accesses_.declaration_of(variable)) add(*point, false);
  for (const VariableAccess& access : accesses_.to(variable)) {
    for (const Point& it : accesses_.points_of(access.at))
      add(it, access.effect != Effect::Replace);
  }
  while (!pending.empty()) {
    const clang::CFGBlock* block = pending.back();
    pending.pop_back();
    if (!range.is_read_next({block, 0}).value_or(true)) continue;
    for (const clang::CFGBlock* before : block->preds()) {
      if (before != nullptr && range.is_live_after.insert(before).second) pending.push_back(before);
    }
  }
  return range;
}

VariableFlow::VariableFlow(const clang::FunctionDecl& owner, llvm::ArrayRef<const clang::Stmt*> run,
                           const Directives& directives, AccessCache& cache)
    : owner_(owner),
      liveness_(liveness_in(cache, owner, directives, directives.around(run.front()))) {
  for (const clang::Stmt* stmt : run) scan(stmt);
  find_exits();
}

void VariableFlow::scan(const clang::Stmt* stmt) {
  if (stmt == nullptr) return;
  if (inside_.insert(stmt).second) {
    for (const VariableAccess& it : function_.at(stmt)) accesses_[it.variable].push_back(it);
  }
  if (is_unevaluated(*stmt)) return;
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(stmt)) {
    declared_inside_.insert(declarations->decl_begin(), declarations->decl_end());
  }
  const clang::VarDecl* variable = variable_named(stmt);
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
  const llvm::ArrayRef<VariableAccess> own = listed_for(accesses_, &variable);
  const AccessCounts total = function_.counts_of(variable);
  AccessCounts inside;
  for (const VariableAccess& access : own) function_.count(access, inside);
  use.is_used_outside = total.all > inside.all || function_.is_in_clause(variable);
  use.escapes = use.escapes || total.escapes > inside.escapes;
  use.is_written = use.escapes || total.writes > 0;
  use.is_live = use.escapes || function_.is_in_extent(variable) ||
                function_.is_in_clause(variable) || total.off_graph > inside.off_graph ||
                (use.is_used_outside && function_.has_handlers());
  use.is_read_first = function_.graph() == nullptr || function_.is_in_extent(variable) ||
                      (inside.writes == 0 ? inside.all > 0 : is_read_first(variable, own));
  use.is_live = use.is_live || (inside.writes > 0 && llvm::any_of(exits_, [&](const Point& exit) {
                                  return liveness_.is_live(variable, exit);
                                }));
  return use;
}

// The graph makes up statements of its own for declarations.
bool VariableFlow::is_inside(const clang::Stmt* stmt) const {
  if (stmt == nullptr) return true;
  const auto* declaration = dyn_cast<clang::DeclStmt>(stmt);
  return declaration != nullptr ? declared_inside_.contains(*declaration->decl_begin())
                                : inside_.contains(stmt);
}

void VariableFlow::find_exits() {
  std::vector<Point> pending;
  for (const clang::Stmt* stmt : inside_) {
    for (const Point& it : function_.points_of(stmt)) pending.push_back({it.block, it.index + 1});
  }
  llvm::DenseSet<const clang::CFGBlock*> entered;
  while (!pending.empty()) {
    const Point next = pending.back();
    pending.pop_back();
    if (next.index == next.block->size()) {
      for (const clang::CFGBlock* block : next.block->succs()) {
        if (block != nullptr && entered.insert(block).second) pending.push_back({block, 0});
      }
    } else if (const clang::Stmt* stmt = statement_at(next); !is_inside(stmt)) {
      exits_.push_back(next);
    } else if (!inside_.contains(stmt)) {
      pending.push_back({next.block, next.index + 1});
    }
  }
}

// Walks back from each of the run's reads, until the variable is replaced or the run is left.
bool VariableFlow::is_read_first(const clang::VarDecl& variable,
                                 llvm::ArrayRef<VariableAccess> accesses) const {
  std::vector<Point> pending;
  for (const VariableAccess& access : accesses) {
    if (access.effect != Effect::Replace)
      llvm::append_range(pending, function_.points_of(access.at));
  }
  llvm::DenseSet<const clang::CFGBlock*> entered;
  while (!pending.empty()) {
    const Point after = pending.back();
    pending.pop_back();
    if (after.index == 0) {
      if (after.block->pred_empty() || function_.has_handlers()) return true;
      for (const clang::CFGBlock* block : after.block->preds()) {
        if (block != nullptr && entered.insert(block).second)
          pending.push_back({block, block->size()});
      }
      continue;
    }
    const Point before{after.block, after.index - 1};
    if (!is_inside(statement_at(before))) return true;
    // Another read has a walk of its own.
    const auto is_its = [&](const VariableAccess& it) { return it.variable == &variable; };
    if (llvm::none_of(function_.at(statement_at(before)), is_its)) pending.push_back(before);
  }
  return false;
}

}  // namespace heddle::frontend
