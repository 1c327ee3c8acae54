#include "ir/expr.h"

#include <array>
#include <bit>
#include <utility>

namespace heddle::ir {
namespace {

using enum BinaryOp;

Expr widened(BinaryOp op, const Expr& left, const Expr& right) {
  const Type& type =
      right.type().element_bytes() > left.type().element_bytes() ? right.type() : left.type();
  return binary(op, cast(type, left), cast(type, right));
}

}  // namespace

Expr::Expr(const Var& var) : Expr(ExprNode{var.type, var}) {}

Expr::Expr(ExprNode node) : node_(std::make_shared<const ExprNode>(std::move(node))) {}

bool Expr::operator==(const Expr& other) const {
  if (node_ == other.node_) return true;
  return node_ && other.node_ && node_->type == other.node_->type &&
         node_->kind == other.node_->kind;
}

bool FloatConst::operator==(const FloatConst& other) const {
  return std::bit_cast<uint64_t>(value) == std::bit_cast<uint64_t>(other.value);
}

bool Load::operator==(const Load& other) const {
  return array == other.array && subscripts == other.subscripts;
}

bool is_comparison(BinaryOp op) { return op >= Less && op <= NotEqual; }
bool is_ordering(BinaryOp op) { return op >= Less && op <= GreaterEqual; }

BinaryOp opposite(BinaryOp op) {
  constexpr std::array opposites = {GreaterEqual, Greater, LessEqual, Less, NotEqual, Equal};
  return opposites.at(static_cast<size_t>(op) - static_cast<size_t>(Less));
}

std::optional<Select> as_lazy(const Expr& expr) {
  if (const auto* it = as_binary(expr, And)) return {{it->left, it->right, constant(bool_type, 0)}};
  if (const auto* it = as_binary(expr, Or)) return {{it->left, constant(bool_type, 1), it->right}};
  return expr.as<Select>() ? std::optional(*expr.as<Select>()) : std::nullopt;
}

Expr constant(const Type& type, int64_t value) {
  if (type.is_float()) return float_constant(type, static_cast<double>(value));
  return Expr({type, IntConst{wrap_to(type, value)}});
}

Expr named_constant(std::string name, int64_t value) {
  return Expr({int_type, IntConst{value, std::move(name)}});
}

Expr float_constant(const Type& type, double value) {
  return Expr({type, FloatConst{type.scalar == Scalar::F32 ? static_cast<float>(value) : value}});
}

Expr unary(UnaryOp op, Expr operand) {
  Type type = operand.type();
  return Expr({std::move(type), Unary{op, std::move(operand)}});
}

Expr binary(BinaryOp op, Expr left, Expr right) {
  Type type = is_comparison(op) ? bool_type : left.type();
  return Expr({std::move(type), Binary{op, std::move(left), std::move(right)}});
}

Expr cast(const Type& type, Expr operand) {
  return operand.type() == type ? operand : Expr({type, Cast{std::move(operand)}});
}

Expr select(Expr condition, Expr if_true, Expr if_false) {
  Type type = if_true.type();
  type.read_only |= if_false.type().read_only;
  return Expr(
      {std::move(type), Select{std::move(condition), std::move(if_true), std::move(if_false)}});
}

Expr call(const Type& type, std::string callee, std::vector<Expr> arguments,
          std::vector<Expr> template_arguments) {
  return Expr({type, Call{std::move(callee), std::move(arguments), std::move(template_arguments)}});
}

Expr load(const Var& array, std::vector<Expr> subscripts, SourceLocation location) {
  return Expr({array.type.element(), Load{array, std::move(subscripts), std::move(location)}});
}

Expr address(const Var& array, std::vector<Expr> subscripts) {
  return Expr(
      {pointer_to(array.type.scalar, array.type.read_only), Address{array, std::move(subscripts)}});
}

Expr field(const Type& type, Expr record, std::string name) {
  return Expr({type, Field{std::move(record), std::move(name)}});
}

Expr grid_query(GridValue value, int axis) { return Expr({unsigned_type, GridQuery{value, axis}}); }

std::optional<int64_t> constant_value(const Expr& expr) {
  if (const auto* number = expr.as<IntConst>()) return number->value;
  return std::nullopt;
}

Expr operator+(const Expr& left, const Expr& right) { return widened(Add, left, right); }
Expr operator-(const Expr& left, const Expr& right) { return widened(Sub, left, right); }
Expr operator*(const Expr& left, const Expr& right) { return widened(Mul, left, right); }
Expr operator/(const Expr& left, const Expr& right) { return widened(Div, left, right); }
Expr operator%(const Expr& left, const Expr& right) { return widened(Mod, left, right); }
Expr operator+(const Expr& left, int64_t right) { return left + constant(left.type(), right); }
Expr operator-(const Expr& left, int64_t right) { return left - constant(left.type(), right); }
Expr operator*(const Expr& left, int64_t right) { return left * constant(left.type(), right); }
Expr operator/(const Expr& left, int64_t right) { return left / constant(left.type(), right); }
Expr operator%(const Expr& left, int64_t right) { return left % constant(left.type(), right); }
Expr less(const Expr& left, const Expr& right) { return widened(Less, left, right); }
Expr minimum(const Expr& left, const Expr& right) { return widened(Min, left, right); }
Expr maximum(const Expr& left, const Expr& right) { return widened(Max, left, right); }

Expr all_of(const std::vector<Expr>& conditions) {
  Expr all;
  for (const Expr& condition : conditions) all = all ? binary(And, all, condition) : condition;
  return all ? all : constant(bool_type, 1);
}

void add_conjuncts(const Expr& condition, std::vector<Expr>& all) {
  if (const auto* it = as_binary(condition, And)) {
    add_conjuncts(it->left, all);
    add_conjuncts(it->right, all);
  } else {
    append_once(all, condition);
  }
}

}  // namespace heddle::ir
