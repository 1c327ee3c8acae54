#include "generator/footprint/speculation.h"

#include <utility>

#include "generator/footprint/reports.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle::footprint {

using namespace ir;

Speculation::Speculation(Var region, const Block& body) : region_(std::move(region)) {
  for (const Allocate& it : stmts_in<Allocate>(body)) extents_[it.array.name] = it.extents;
}

Expr Speculation::of(const Expr& expr) const {
  return rewrite_exprs(expr, [&](const Expr& node) { return of_node(node); });
}

Stmt Speculation::of(const Stmt& stmt) const {
  Stmt result = map_operands(stmt, [&](const Expr& operand) { return of(operand); });
  const auto* store = result.as<Store>();
  if (!store) return result;
  return make(Store{store->array, clamped(store->array, store->subscripts), store->value},
              stmt.location());
}

Expr Speculation::of_node(const Expr& node) const {
  if (const Load* cell = as_memory_load(node)) return possible_peek(*cell, region_);
  if (const auto* cell = node.as<Load>()) {
    return load(cell->array, clamped(cell->array, cell->subscripts), cell->location);
  }
  const auto* it = node.as<Binary>();
  if (!it || !node.type().is_integer() || evaluate(it->right).value_or(0) > 0) return node;
  const auto number = [&](int64_t value) { return constant(it->right.type(), value); };
  if (it->op == BinaryOp::Div || it->op == BinaryOp::Mod) {
    const Expr is_zero = binary(BinaryOp::Equal, it->right, number(0));
    return binary(it->op, it->left, select(is_zero, number(1), it->right));
  }
  if (it->op == BinaryOp::ShiftLeft || it->op == BinaryOp::ShiftRight) {
    const Expr most = number(node.type().element_bytes() * 8 - 1);
    return binary(it->op, it->left, binary(BinaryOp::BitAnd, it->right, most));
  }
  return node;
}

std::vector<Expr> Speculation::clamped(const Var& array, std::vector<Expr> subscripts) const {
  const std::vector<Expr>& extents = extents_.at(array.name);
  for (size_t at = 0; at < subscripts.size(); ++at) {
    const Expr last = cast(index_type, extents[at]) - 1;
    subscripts[at] =
        minimum(maximum(cast(index_type, subscripts[at]), constant(index_type, 0)), last);
  }
  return subscripts;
}

}  // namespace heddle::footprint
