#include "ir/rename.h"

#include <algorithm>
#include <type_traits>

#include "ir/rewrite.h"

namespace heddle::ir {
namespace {

template <typename Node, typename... Kinds>
constexpr bool is_one_of = (std::is_same_v<Node, Kinds> || ...);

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

}  // namespace heddle::ir
