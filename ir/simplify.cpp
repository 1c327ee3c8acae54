#include "ir/simplify.h"

#include <algorithm>
#include <utility>

#include "ir/fold.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle::ir {
namespace {

std::optional<int64_t> literal(const Expr& expr) {
  const auto* number = expr.as<IntConst>();
  if (!number || !number->name.empty() || !expr.type().is_value()) return std::nullopt;
  return number->value;
}

// Splits x + 3 or x - 3 into x and the signed literal.
std::pair<Expr, int64_t> split_offset(const Expr& expr) {
  const auto* sum = expr.as<Binary>();
  const std::optional<int64_t> offset = sum ? literal(sum->right) : std::nullopt;
  // Small offsets cannot overflow when they are negated or added up.
  constexpr int64_t limit = 1 << 29;
  if (offset && *offset > -limit && *offset < limit) {
    if (sum->op == BinaryOp::Add) return {sum->left, *offset};
    if (sum->op == BinaryOp::Sub) return {sum->left, -*offset};
  }
  return {expr, 0};
}

Expr merge_offsets(const Expr& expr) {
  const auto [inner, outer_offset] = split_offset(expr);
  if (outer_offset == 0 || !expr.type().is_signed()) return expr;
  const auto [base, inner_offset] = split_offset(inner);
  const int64_t offset = inner_offset + outer_offset;
  if (offset == 0) return base;
  return offset > 0 ? base + offset : base - -offset;
}

Expr simplify_logic(const Expr& expr, const Binary& it) {
  const int64_t neutral = it.op == BinaryOp::And ? 1 : 0;
  if (const auto left = literal(it.left)) return left == neutral ? it.right : it.left;
  if (const auto right = literal(it.right)) return right == neutral ? it.left : it.right;
  return it.left == it.right ? it.left : expr;
}

// Compares two widened values, or one and a literal that fits, in their own type.
Expr narrow_comparison(const Expr& expr, const Binary& it) {
  const auto* widened = it.left.as<Cast>() ? it.left.as<Cast>() : it.right.as<Cast>();
  if (!widened || widened->operand.type() != int_type || it.left.type() != index_type) return expr;
  const auto narrow = [](const Expr& side) -> Expr {
    const auto* conversion = side.as<Cast>();
    if (conversion && conversion->operand.type() == int_type) return conversion->operand;
    const auto value = literal(side);
    return value && *value == wrap_to(int_type, *value) ? constant(int_type, *value) : Expr();
  };
  const Expr left = narrow(it.left);
  const Expr right = narrow(it.right);
  return left && right ? binary(it.op, left, right) : expr;
}

Expr simplify_binary(const Expr& expr, const Binary& it) {
  const Type& type = it.left.type();
  if (it.op == BinaryOp::And || it.op == BinaryOp::Or) return simplify_logic(expr, it);
  if (!type.is_integer()) return expr;
  const auto left = literal(it.left);
  const auto right = literal(it.right);
  if (left && right) {
    const int bits = type.element_bytes() * 8;
    const auto value = type.is_signed() ? fold<int64_t>(it.op, *left, *right, bits)
                                        : fold<uint64_t>(it.op, *left, *right, bits);
    return value ? constant(expr.type(), *value) : expr;
  }
  switch (it.op) {
    case BinaryOp::Add:
      if (left == 0) return it.right;
      return right == 0 ? it.left : merge_offsets(expr);
    case BinaryOp::Sub:
      if (it.left == it.right) return constant(type, 0);
      return right == 0 ? it.left : merge_offsets(expr);
    case BinaryOp::Mul:
      if (left == 0 || right == 1) return it.left;
      return right == 0 || left == 1 ? it.right : expr;
    case BinaryOp::Div: return right == 1 ? it.left : expr;
    case BinaryOp::Mod: return right == 1 ? constant(type, 0) : expr;
    case BinaryOp::Min:
    case BinaryOp::Max: return it.left == it.right ? it.left : expr;
    default: return is_comparison(it.op) ? narrow_comparison(expr, it) : expr;
  }
}

Expr simplify_unary(const Expr& expr, const Unary& it) {
  if (const auto value = literal(it.operand)) {
    const auto bits = static_cast<uint64_t>(*value);
    if (it.op == UnaryOp::Not) return constant(bool_type, bits == 0 ? 1 : 0);
    return constant(expr.type(), static_cast<int64_t>(it.op == UnaryOp::Negate ? -bits : ~bits));
  }
  const auto* inner = it.operand.as<Unary>();
  return inner && inner->op == it.op ? inner->operand : expr;
}

Expr simplify_cast(const Expr& expr, const Cast& it) {
  const Type& to = expr.type();
  if (it.operand.type() == to) return it.operand;
  if (const auto value = literal(it.operand)) {
    constexpr int64_t exact_in_any_float = 1 << 24;
    const bool exact = *value <= exact_in_any_float &&
                       *value >= (it.operand.type().is_signed() ? -exact_in_any_float : 0);
    return !to.is_float() || exact ? constant(to, *value) : expr;
  }
  const auto* inner = it.operand.as<Cast>();
  if (!inner) return expr;
  const Type& from = inner->operand.type();
  const Type& middle = it.operand.type();
  // The middle step keeps the whole value, or at least every bit that the last step keeps.
  const bool keeps_bits = from.is_integer() && middle.is_integer() && to.is_integer() &&
                          middle.element_bytes() >= to.element_bytes();
  return holds_all_values(middle, from) || keeps_bits ? cast(to, inner->operand) : expr;
}

Expr simplify_node(const Expr& expr) {
  if (const auto* it = expr.as<Binary>()) return simplify_binary(expr, *it);
  if (const auto* it = expr.as<Unary>()) return simplify_unary(expr, *it);
  if (const auto* it = expr.as<Cast>()) return simplify_cast(expr, *it);
  if (const auto* it = expr.as<Select>()) {
    if (const auto taken = literal(it->condition)) return taken != 0 ? it->if_true : it->if_false;
  }
  return expr;
}

bool does_nothing(const Block& block) {
  return std::ranges::all_of(block, [](const Stmt& stmt) { return stmt.as<Comment>(); });
}

// Whether `body`, a part of `whole`, declares a name that another scope there also uses.
bool shares_names(const Block& body, const Block& whole) {
  const auto declarations_in = [names = declared_vars(body)](const Block& block) {
    return count_stmts(block, [&](const Stmt& it) {
      return intersect(declared_vars({without_bodies(it)}), names);
    });
  };
  return contains_stmt<Declare, Allocate>(body) && declarations_in(whole) > declarations_in(body);
}

Block simplify_control(const Stmt& stmt, const Block& whole) {
  if (const auto* branch = stmt.as<IfThenElse>()) {
    if (const auto taken = literal(branch->condition)) {
      const Block& body = taken != 0 ? branch->then_body : branch->else_body;
      if (!shares_names(body, whole)) return body;
    }
    if (does_nothing(branch->then_body) && does_nothing(branch->else_body)) return {};
  }
  if (const auto* loop = stmt.as<ForLoop>()) {
    const bool never_runs = literal(simplify(less(loop->begin, loop->end))) == 0;
    if (never_runs || does_nothing(loop->body)) return {};
  }
  if (const auto* kernel = stmt.as<Kernel>(); kernel && does_nothing(kernel->body)) return {};
  return {stmt};
}

// The variable or local array that a statement does nothing but define.
const Var* defined_by(const Stmt& stmt) {
  if (const auto* declare = stmt.as<Declare>()) return &declare->var;
  if (const auto* assign = stmt.as<Assign>()) return &assign->var;
  if (const auto* allocate = stmt.as<Allocate>()) return &allocate->array;
  const auto* store = stmt.as<Store>();
  return store && !store->array.type.is_pointer() ? &store->array : nullptr;
}

// Variables whose value can reach a store, a condition or the code around the block.
VarSet needed_vars(const Block& block) {
  VarSet needed = free_vars(block);
  std::map<std::string, std::vector<Stmt>> waiting;  // Definitions of what is not needed so far.
  std::vector<Stmt> pending;
  visit_stmts(block, [&](const Stmt& stmt) {
    const Var* defined = defined_by(stmt);
    (defined && !needed.contains(defined->name) ? waiting[defined->name] : pending).push_back(stmt);
  });
  const auto need = [&](const Var& var) {
    if (needed.emplace(var.name, var).second) append(pending, waiting[var.name]);
  };
  while (!pending.empty()) {
    const Stmt stmt = pending.back();
    pending.pop_back();
    if (const auto* store = stmt.as<Store>()) need(store->array);
    if (const auto* dot = stmt.as<Dot>()) need(dot->accumulator);
    for (const Expr& operand : operands_of(stmt)) {
      for (const auto& [name, var] : used_vars(operand)) need(var);
    }
  }
  return needed;
}

int size_of(const Block& block) {
  return count_stmts(block, [](const Stmt&) { return true; });
}

}  // namespace

Expr simplify(const Expr& expr) { return rewrite_exprs(expr, simplify_node); }

Block simplify(const Block& block) {
  Block result = rewrite_exprs(block, simplify_node);
  for (int before = -1; before != size_of(result);) {
    before = size_of(result);
    const VarSet needed = needed_vars(result);
    result = rewrite_stmts(result, [&](const Stmt& stmt) {
      const Var* defined = defined_by(stmt);
      return defined && !needed.contains(defined->name) ? Block{} : simplify_control(stmt, result);
    });
  }
  return result;
}

std::optional<int64_t> evaluate(const Expr& expr) {
  return literal(rewrite_exprs(expr, [](const Expr& node) {
    const auto value = constant_value(node);
    return value ? constant(node.type(), *value) : simplify_node(node);
  }));
}

}  // namespace heddle::ir
