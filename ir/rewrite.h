// Walking and rebuilding trees. Only rewrite.cpp knows which fields of a node are its children.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "ir/stmt.h"

namespace heddle::ir {

// Lets std::visit take one lambda for each kind of node.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

using ExprRewriter = std::function<Expr(const Expr&)>;
using StmtRewriter = std::function<Block(const Stmt&)>;
using BlockRewriter = std::function<Block(const Block&)>;
using ExprVisitor = std::function<void(const Expr&)>;
using StmtVisitor = std::function<void(const Stmt&)>;

// One level down. The array of a Load, Address or Store is not an operand.
Expr map_operands(const Expr& expr, const ExprRewriter& rewriter);
Stmt map_operands(const Stmt& stmt, const ExprRewriter& rewriter);
Stmt map_bodies(const Stmt& stmt, const BlockRewriter& rewriter);
Stmt without_bodies(const Stmt& stmt);
std::vector<Expr> operands_of(const Expr& expr);
std::vector<Expr> operands_of(const Stmt& stmt);
std::vector<const Block*> bodies_of(const Stmt& stmt);

// Every node, children first.
Expr rewrite_exprs(const Expr& expr, const ExprRewriter& rewriter);
Block rewrite_exprs(const Block& block, const ExprRewriter& rewriter);
Block rewrite_stmts(const Block& block, const StmtRewriter& rewriter);
Stmt rewrite_operands(const Stmt& stmt, const ExprRewriter& rewriter);  // But not its bodies.

// Lets `edit` change each statement of one kind, which keeps its location.
template <typename Kind, typename Edit>
Block edit_stmts(const Block& block, const Edit& edit) {
  return rewrite_stmts(block, [&](const Stmt& stmt) -> Block {
    if (!stmt.as<Kind>()) return {stmt};
    Kind it = *stmt.as<Kind>();
    edit(it);
    return {make(std::move(it), stmt.location())};
  });
}

Stmt with_binding(const Stmt& loop, Binding binding);
// Gives `to` to the loops, at any depth, whose binding is `from`.
Block with_binding(const Block& block, Binding from, Binding to);

// Every node, parents first.
void visit_exprs(const Expr& expr, const ExprVisitor& visitor);
void visit_exprs(const Block& block, const ExprVisitor& visitor);
void visit_stmts(const Block& block, const StmtVisitor& visitor);

// A Tree is an Expr or a Block. A node that is shared counts at each use.
template <typename Tree = Block, typename Test>
int count_exprs(const Tree& tree, const Test& test) {
  int count = 0;
  visit_exprs(tree, [&](const Expr& expr) { count += test(expr) ? 1 : 0; });
  return count;
}

template <typename Test>
int count_stmts(const Block& block, const Test& test) {
  int count = 0;
  visit_stmts(block, [&](const Stmt& stmt) { count += test(stmt) ? 1 : 0; });
  return count;
}

template <typename Tree>
int node_count(const Tree& tree) {
  return count_exprs(tree, [](const Expr&) { return true; });
}

template <typename Tree = Block, typename Test>
bool any_expr(const Tree& tree, const Test& test) {
  bool found = false;
  visit_exprs(tree, [&](const Expr& expr) { found = found || test(expr); });
  return found;
}

template <typename Kind, typename Tree>
bool contains_expr(const Tree& tree) {
  return any_expr(tree, [](const Expr& it) { return it.as<Kind>(); });
}

template <typename... Kinds>
bool contains_stmt(const Block& block) {
  return count_stmts(block, [](const Stmt& it) { return (it.as<Kinds>() || ...); }) > 0;
}

template <typename Kind, typename Test>
bool contains_stmt(const Block& block, const Test& test) {
  return count_stmts(block, [&](const Stmt& it) { return it.as<Kind>() && test(*it.as<Kind>()); }) >
         0;
}

// The nodes of one kind, parents first.
template <typename Kind, typename Tree = Block>
std::vector<Kind> exprs_in(const Tree& tree) {
  std::vector<Kind> found;
  visit_exprs(tree, [&](const Expr& it) {
    if (it.as<Kind>()) found.push_back(*it.as<Kind>());
  });
  return found;
}

template <typename Kind>
std::vector<Kind> stmts_in(const Block& block) {
  std::vector<Kind> found;
  visit_stmts(block, [&](const Stmt& it) {
    if (it.as<Kind>()) found.push_back(*it.as<Kind>());
  });
  return found;
}

// Replaces reads of the named variables, all at once. Arrays and assignments are left alone.
using Substitution = std::map<std::string, Expr>;
Expr substitute(const Expr& expr, const Substitution& values);
Block substitute(const Block& block, const Substitution& values);

// Replace variables in every role: declared, assigned, read, or as an array.
Block rename(const Block& block, const Var& from, const Var& to);
Block rename_vars(const Block& block, const std::function<Var(const Var&)>& renamer);

}  // namespace heddle::ir
