#include "ir/rewrite.h"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace heddle::ir {
namespace {

template <typename Node, typename... Kinds>
constexpr bool is_one_of = (std::is_same_v<std::remove_const_t<Node>, Kinds> || ...);

// Calls `each` on the operand fields of an ExprNode or StmtNode, const or not, that are set.
template <typename Node, typename Each>
void for_operand_fields(Node& node, const Each& each) {
  const auto some = [&](auto&... exprs) { ((exprs ? each(exprs) : void()), ...); };
  const auto all = [&](auto& exprs) {
    for (auto& expr : exprs) each(expr);
  };
  std::visit(
      [&]<typename Kind>(Kind& it) {
        if constexpr (is_one_of<Kind, Unary, Cast>) some(it.operand);
        if constexpr (is_one_of<Kind, Binary>) some(it.left, it.right);
        if constexpr (is_one_of<Kind, Select>) some(it.condition, it.if_true, it.if_false);
        if constexpr (is_one_of<Kind, Call>) all(it.template_arguments);
        if constexpr (is_one_of<Kind, Kernel, Launch>) some(it.grid, it.block);
        if constexpr (is_one_of<Kind, Call, Launch>) all(it.arguments);
        if constexpr (is_one_of<Kind, Load, Address, Store>) all(it.subscripts);
        if constexpr (is_one_of<Kind, Field>) some(it.record);
        if constexpr (is_one_of<Kind, Declare, Assign, Store>) some(it.value);
        if constexpr (is_one_of<Kind, Allocate>) all(it.extents);
        if constexpr (is_one_of<Kind, ForLoop>) some(it.begin, it.end, it.step);
        if constexpr (is_one_of<Kind, While, IfThenElse>) some(it.condition);
        if constexpr (is_one_of<Kind, Evaluate>) some(it.call);
        if constexpr (is_one_of<Kind, AsyncCopy>) some(it.to, it.from);
        if constexpr (is_one_of<Kind, AsyncWait>) some(it.pending);
        if constexpr (is_one_of<Kind, Reduce>) {
          all(it.cells);
          all(it.values);
          some(it.order);
        }
        if constexpr (is_one_of<Kind, Dot>) {
          some(it.begin, it.end);
          for (auto& operand : it.operands) some(operand.cell);
          some(it.update);
        }
      },
      node.kind);
}

template <typename Node, typename Each>
void for_body_fields(Node& node, const Each& each) {
  std::visit(
      [&]<typename Kind>(Kind& it) {
        if constexpr (is_one_of<Kind, ForLoop, While, Routine, Kernel>) each(it.body);
        if constexpr (is_one_of<Kind, While>) each(it.next);
        if constexpr (is_one_of<Kind, IfThenElse>) {
          each(it.then_body);
          each(it.else_body);
        }
      },
      node.kind);
}

ExprRewriter looking_up(const Substitution& values) {
  return [&values](const Expr& expr) {
    const auto* var = expr.as<Var>();
    const auto found = var ? values.find(var->name) : values.end();
    return found == values.end() ? expr : found->second;
  };
}

template <typename Node>
Node with_renamed_fields(Node node, const std::function<Var(const Var&)>& renamer) {
  const auto swap = [&](Var& var) { var = renamer(var); };
  std::visit(
      [&]<typename Kind>(Kind& it) {
        if constexpr (is_one_of<Kind, Declare, Assign>) swap(it.var);
        if constexpr (is_one_of<Kind, Load, Address, Store, Allocate>) swap(it.array);
        if constexpr (is_one_of<Kind, ForLoop, Dot>) swap(it.counter);
        if constexpr (is_one_of<Kind, Routine>) std::ranges::for_each(it.parameters, swap);
        if constexpr (is_one_of<Kind, Dot>) {
          swap(it.accumulator);
          for (DotOperand& operand : it.operands) swap(operand.value);
        }
      },
      node.kind);
  return node;
}

}  // namespace

Expr map_operands(const Expr& expr, const ExprRewriter& rewriter) {
  if (expr.as<Var>() || expr.as<IntConst>()) return expr;
  ExprNode node = expr.node();
  for_operand_fields(node, [&](Expr& operand) { operand = rewriter(operand); });
  return Expr(std::move(node));
}

Stmt map_operands(const Stmt& stmt, const ExprRewriter& rewriter) {
  StmtNode node = stmt.node();
  for_operand_fields(node, [&](Expr& operand) { operand = rewriter(operand); });
  return Stmt(std::move(node));
}

Stmt map_bodies(const Stmt& stmt, const BlockRewriter& rewriter) {
  StmtNode node = stmt.node();
  for_body_fields(node, [&](Block& body) { body = rewriter(body); });
  return Stmt(std::move(node));
}

Stmt without_bodies(const Stmt& stmt) {
  return map_bodies(stmt, [](const Block&) { return Block{}; });
}

std::vector<Expr> operands_of(const Expr& expr) {
  std::vector<Expr> operands;
  for_operand_fields(expr.node(), [&](const Expr& operand) { operands.push_back(operand); });
  return operands;
}

std::vector<Expr> operands_of(const Stmt& stmt) {
  std::vector<Expr> operands;
  for_operand_fields(stmt.node(), [&](const Expr& operand) { operands.push_back(operand); });
  return operands;
}

std::vector<const Block*> bodies_of(const Stmt& stmt) {
  std::vector<const Block*> bodies;
  for_body_fields(stmt.node(), [&](const Block& body) { bodies.push_back(&body); });
  return bodies;
}

Stmt rewrite_operands(const Stmt& stmt, const ExprRewriter& rewriter) {
  return map_operands(stmt, [&](const Expr& operand) { return rewrite_exprs(operand, rewriter); });
}

Expr rewrite_exprs(const Expr& expr, const ExprRewriter& rewriter) {
  return rewriter(
      map_operands(expr, [&](const Expr& operand) { return rewrite_exprs(operand, rewriter); }));
}

Block rewrite_exprs(const Block& block, const ExprRewriter& rewriter) {
  return rewrite_stmts(block,
                       [&](const Stmt& it) { return Block{rewrite_operands(it, rewriter)}; });
}

Block rewrite_stmts(const Block& block, const StmtRewriter& rewriter) {
  Block result;
  for (const Stmt& stmt : block) {
    append(result, rewriter(map_bodies(
                       stmt, [&](const Block& body) { return rewrite_stmts(body, rewriter); })));
  }
  return result;
}

void visit_exprs(const Expr& expr, const ExprVisitor& visitor) {
  visitor(expr);
  for_operand_fields(expr.node(), [&](const Expr& operand) { visit_exprs(operand, visitor); });
}

void visit_exprs(const Block& block, const ExprVisitor& visitor) {
  visit_stmts(block, [&](const Stmt& stmt) {
    for_operand_fields(stmt.node(), [&](const Expr& operand) { visit_exprs(operand, visitor); });
  });
}

void visit_stmts(const Block& block, const StmtVisitor& visitor) {
  for (const Stmt& stmt : block) {
    visitor(stmt);
    for_body_fields(stmt.node(), [&](const Block& body) { visit_stmts(body, visitor); });
  }
}

Expr substitute(const Expr& expr, const Substitution& values) {
  return rewrite_exprs(expr, looking_up(values));
}

Block substitute(const Block& block, const Substitution& values) {
  return rewrite_exprs(block, looking_up(values));
}

Block rename_vars(const Block& block, const std::function<Var(const Var&)>& renamer) {
  const Block reads_renamed = rewrite_exprs(block, [&](const Expr& expr) {
    const auto* var = expr.as<Var>();
    return var ? Expr(renamer(*var)) : Expr(with_renamed_fields(expr.node(), renamer));
  });
  return rewrite_stmts(reads_renamed, [&](const Stmt& stmt) -> Block {
    return {Stmt(with_renamed_fields(stmt.node(), renamer))};
  });
}

Block rename(const Block& block, const Var& from, const Var& to) {
  return rename_vars(block, [&](const Var& var) { return var == from ? to : var; });
}

Stmt with_binding(const Stmt& loop, Binding binding) {
  ForLoop it = *loop.as<ForLoop>();
  it.binding = binding;
  return make(std::move(it), loop.location());
}

Block with_binding(const Block& block, Binding from, Binding to) {
  return edit_stmts<ForLoop>(block, [&](ForLoop& it) {
    if (it.binding == from) it.binding = to;
  });
}

}  // namespace heddle::ir
