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

// Every node, parents first.
void visit_exprs(const Expr& expr, const ExprVisitor& visitor);
void visit_exprs(const Block& block, const ExprVisitor& visitor);
void visit_stmts(const Block& block, const StmtVisitor& visitor);

template <typename Kind, typename Tree>
bool contains_expr(const Tree& tree) {
  bool found = false;
  visit_exprs(tree, [&](const Expr& expr) { found |= expr.as<Kind>() != nullptr; });
  return found;
}

template <typename... Kinds>
bool contains_stmt(const Block& block) {
  bool found = false;
  visit_stmts(block, [&](const Stmt& stmt) { found |= ((stmt.as<Kinds>() != nullptr) || ...); });
  return found;
}

// Replaces reads of the named variables, all at once. Arrays and assignments are left alone.
using Substitution = std::map<std::string, Expr>;
Expr substitute(const Expr& expr, const Substitution& values);
Block substitute(const Block& block, const Substitution& values);

// Replaces a variable in every role: declared, assigned, read, or as an array.
Block rename(const Block& block, const Var& from, const Var& to);

}  // namespace heddle::ir
