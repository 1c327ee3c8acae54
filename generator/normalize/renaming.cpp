#include "generator/normalize/renaming.h"

#include <utility>

#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/tables.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

Var* declared_in(StmtNode& node) {
  if (auto* declare = std::get_if<Declare>(&node.kind)) return &declare->var;
  if (auto* allocate = std::get_if<Allocate>(&node.kind)) return &allocate->array;
  auto* loop = std::get_if<ForLoop>(&node.kind);
  return loop ? &loop->counter : nullptr;
}

// No declaration hides another, so a use always means the latest one of its name.
Block renumber(const Block& block, Names& names, VarSet& latest) {
  const auto renamed = [&](const Var& var) {
    const auto found = latest.find(var.name);
    return found == latest.end() ? var : found->second;
  };
  Block result;
  for (const Stmt& stmt : block) {
    StmtNode node = map_reads(stmt, renamed).node();
    if (auto* assign = std::get_if<Assign>(&node.kind)) assign->var = renamed(assign->var);
    if (Var* var = declared_in(node)) *var = latest[var->name] = names.fresh(var->name, var->type);
    result.push_back(map_bodies(Stmt(std::move(node)),
                                [&](const Block& body) { return renumber(body, names, latest); }));
  }
  return result;
}

}  // namespace

Expr map_reads(const Expr& expr, const VarRewriter& rewriter) {
  return rewrite_exprs(expr, [&](const Expr& node) -> Expr {
    if (const auto* var = node.as<Var>()) return rewriter(*var);
    if (const auto* it = node.as<Load>()) {
      return load(rewriter(it->array), it->subscripts, it->location);
    }
    if (const auto* it = node.as<Address>()) return address(rewriter(it->array), it->subscripts);
    return node;
  });
}

Stmt map_reads(const Stmt& stmt, const VarRewriter& rewriter) {
  StmtNode node =
      map_operands(stmt, [&](const Expr& expr) { return map_reads(expr, rewriter); }).node();
  if (auto* store = std::get_if<Store>(&node.kind)) store->array = rewriter(store->array);
  return Stmt(std::move(node));
}

Function with_unique_names(Function function) {
  Names names(Function{.parameters = inputs_of(function)});
  VarSet latest;
  function.body = renumber(function.body, names, latest);
  return function;
}

}  // namespace heddle
