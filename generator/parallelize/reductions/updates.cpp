#include "generator/parallelize/reductions/updates.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/reduce_ops.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

Expr cell_of(const Store& store) { return load(store.array, store.subscripts); }
Expr address_of(const Store& store) { return address(store.array, store.subscripts); }

// Whether `expr` is `value`, or that converted without loss.
bool is_widened(const Expr& expr, const Expr& value) {
  const bool is_lossless = holds_all_values(expr.type(), value.type()) ||
                           (value.type().is_float() && expr.type().scalar >= value.type().scalar);
  return is_lossless && simplify(cast(expr.type(), value)) == simplify(expr);
}

std::optional<ReduceOp> op_of(BinaryOp op) {
  switch (op) {
    case BinaryOp::Add:
    case BinaryOp::Sub: return ReduceOp::Add;
    case BinaryOp::Mul: return ReduceOp::Multiply;
    case BinaryOp::BitAnd: return ReduceOp::BitAnd;
    case BinaryOp::BitOr: return ReduceOp::BitOr;
    case BinaryOp::BitXor: return ReduceOp::BitXor;
    default: return {};
  }
}

Expr wrapping(const Expr& value) {
  return value.type().is_float() ? value : simplify(cast(regrouping_type(value.type()), value));
}

// What a chain such as a + (cell - b) does to the cell, as one operand: a - b.
Expr other_operands(const Expr& expr, ReduceOp op, const Expr& cell) {
  const auto* it = expr.as<Binary>();
  if (!it || op_of(it->op) != op) return {};
  const bool subtracts = it->op == BinaryOp::Sub;
  const Expr left = wrapping(it->left);
  const Expr right = wrapping(it->right);
  const auto is_cell = [&](const Expr& side) {
    const bool keeps_low_bits = side.type().is_integer() && side == cast(side.type(), cell);
    return keeps_low_bits || is_widened(side, cell);
  };
  if (is_cell(it->left)) return subtracts ? unary(UnaryOp::Negate, right) : right;
  if (const Expr rest = other_operands(it->left, op, cell)) return binary(it->op, rest, right);
  if (subtracts) return {};
  if (is_cell(it->right)) return left;
  const Expr rest = other_operands(it->right, op, cell);
  return rest ? binary(it->op, left, rest) : rest;
}

// The same as an operand for each step, in order. False if `expr` is no such chain.
bool add_steps(const Expr& expr, const Expr& cell, std::vector<Expr>& steps) {
  if (expr == cell) return true;
  const auto* it = expr.as<Binary>();
  if (!it) return false;
  if (add_steps(it->left, cell, steps)) {
    steps.push_back(it->op == BinaryOp::Sub ? unary(UnaryOp::Negate, it->right) : it->right);
    return true;
  }
  if (!add_steps(it->right, cell, steps)) return false;
  steps.push_back(it->left);
  return true;
}

// flag &= test, or flag |= test.
std::optional<Reduce> as_flag(const Store& store) {
  const auto* test = as_binary(store.value, BinaryOp::NotEqual);
  const auto* it = test ? as_binary(test->left, BinaryOp::BitAnd, BinaryOp::BitOr) : nullptr;
  if (!it || constant_value(test->right) != 0) return {};
  const auto* operand = it->right.as<Cast>();
  if (!is_widened(it->left, cell_of(store)) || !operand || !operand->operand.type().is_bool())
    return {};
  return Reduce{*op_of(it->op), {address_of(store)}, {wrapping(it->right)}};
}

std::optional<Reduce> as_arithmetic(const Store& store) {
  const Expr cell = cell_of(store);
  const Expr value = store.value.as<Cast>() ? store.value.as<Cast>()->operand : store.value;
  if (cell.type().is_bool()) return as_flag(store);
  if (value.type().is_float() != cell.type().is_float()) return {};
  if (value.type().element_bytes() < cell.type().element_bytes()) return {};
  if (const auto* it = value.as<Call>(); it && it->arguments.size() == 2) {
    const bool is_max = it->intrinsic == Intrinsic::Fmax;
    if (!is_max && it->intrinsic != Intrinsic::Fmin) return {};
    const bool cell_is_first = is_widened(it->arguments[0], cell);
    if (!cell_is_first && !is_widened(it->arguments[1], cell)) return {};
    return Reduce{is_max ? ReduceOp::FloatMax : ReduceOp::FloatMin,
                  {address_of(store)},
                  {it->arguments[cell_is_first ? 1 : 0]}};
  }
  const auto op = value.as<Binary>() ? op_of(value.as<Binary>()->op) : std::nullopt;
  const Expr operand = op ? other_operands(value, *op, cell) : Expr();
  if (!operand) return {};
  return Reduce{*op, {address_of(store)}, {operand}};
}

// The selection in which `key` is stored when `test` has the value `holds`.
std::optional<ReduceOp> selection_of(const Expr& test, bool holds, const Store& key) {
  const auto* it = test.as<Binary>();
  if (!it || !is_ordering(it->op)) return {};

  const bool value_is_left = is_widened(it->left, key.value) && is_widened(it->right, cell_of(key));
  if (!value_is_left && !(is_widened(it->right, key.value) && is_widened(it->left, cell_of(key))))
    return {};
  const bool left_is_greater = (it->op >= BinaryOp::Greater) == holds;
  const bool is_strict = (it->op == BinaryOp::Less || it->op == BinaryOp::Greater) == holds;
  if (!holds && it->left.type().is_float()) {
    if (left_is_greater == value_is_left)
      return is_strict ? ReduceOp::UnlessGreaterEqual : ReduceOp::UnlessGreater;
    return is_strict ? ReduceOp::UnlessLessEqual : ReduceOp::UnlessLess;
  }
  if (left_is_greater == value_is_left)
    return is_strict ? ReduceOp::FirstGreatest : ReduceOp::LastGreatest;
  return is_strict ? ReduceOp::FirstLeast : ReduceOp::LastLeast;
}

// cell = test ? value : cell, either way round.
std::optional<Reduce> as_choice(const Store& store, const Expr& order) {
  const Expr cell = cell_of(store);
  const auto* it =
      (store.value.as<Cast>() ? store.value.as<Cast>()->operand : store.value).as<Select>();
  if (!it) return {};
  const bool holds = is_widened(it->if_false, cell);
  if (!holds && !is_widened(it->if_true, cell)) return {};
  const Store taken{store.array, store.subscripts,
                    simplify(cast(cell.type(), holds ? it->if_true : it->if_false))};
  const auto op = selection_of(it->condition, holds, taken);
  if (!op) return {};
  return Reduce{*op, {address_of(store)}, {taken.value}, order};
}

// A thread works a record out for its own leaders, which the C may pass over. So it may load or
// divide only where the test does too.
bool is_safe_for_losers(const Expr& value, const Expr& test) {
  return !any_expr(value, [&](const Expr& node) {
    return (node.as<Load>() || without_traps(node) != node) &&
           !any_expr(test, [&](const Expr& it) { return it == node; });
  });
}

}  // namespace

std::optional<Reduce> as_selection(const IfThenElse& branch, const Expr& order) {
  if (!branch.else_body.empty()) return {};
  Reduce reduce{.op = ReduceOp::Last, .order = order};
  for (const Stmt& stmt : branch.then_body) {
    const auto* store = stmt.as<Store>();
    if (!store || std::ranges::count(reduce.cells, address_of(*store)) > 0) return {};
    const auto op =
        reduce.op == ReduceOp::Last ? selection_of(branch.condition, true, *store) : std::nullopt;
    reduce.op = op.value_or(reduce.op);
    reduce.cells.insert(op ? reduce.cells.begin() : reduce.cells.end(), address_of(*store));
    reduce.values.insert(op ? reduce.values.begin() : reduce.values.end(), store->value);
  }
  return reduce.op == ReduceOp::Last ? std::nullopt : std::optional(reduce);
}

std::optional<Reduce> as_update(const Stmt& stmt, const Expr& order) {
  if (const auto* branch = stmt.as<IfThenElse>()) {
    const auto is_safe = [&](const Expr& it) { return is_safe_for_losers(it, branch->condition); };
    const auto selection = as_selection(*branch, order);
    return selection && std::ranges::all_of(selection->values, is_safe) ? selection : std::nullopt;
  }
  const auto* store = stmt.as<Store>();
  if (!store) return {};
  if (auto reduce = as_arithmetic(*store)) return reduce;
  if (auto reduce = as_choice(*store, order)) return reduce;
  return Reduce{ReduceOp::Last, {address_of(*store)}, {store->value}, order};
}

Block in_steps(const Reduce& update, const Stmt& stmt) {
  const Expr cell = read_cell(update.cells.front());
  std::vector<Expr> steps;
  // A term that reads the cell is left whole, for the caller to find.
  if (!regroups_floats(update) || uses(update.values.front(), holder_of(update.cells.front())) ||
      !add_steps(operands_of(stmt).back(), cell, steps)) {
    return {make(update, stmt.location())};
  }
  return mapped(steps, [&](const Expr& it) {
    return make(Reduce{update.op, update.cells, {it}}, stmt.location());
  });
}

}  // namespace heddle
