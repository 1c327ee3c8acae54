#include "ir/typing.h"

#include <algorithm>
#include <utility>

#include "ir/intrinsics.h"
#include "ir/records.h"

namespace heddle::ir {
namespace {

bool is_scalar(const Type& type) { return type.is_value() && type != void_type; }
bool is_promoted_integer(const Type& type) {
  return type.is_integer() && type.element_bytes() >= int_type.element_bytes();
}
bool is_arithmetic(const Type& type) { return type.is_float() || is_promoted_integer(type); }

bool fits_subscripts(const Type& array, const std::vector<Expr>& subscripts) {
  if (array.is_pointer()) return subscripts.size() == 1 && subscripts[0].type() == index_type;
  if (array.form != Form::Array && array.form != Form::Vector) return false;
  return std::cmp_equal(subscripts.size(), array.form == Form::Array ? array.size : 1) &&
         std::ranges::all_of(subscripts, is_promoted_integer, &Expr::type);
}

struct Rules {
  const Type& type;

  bool operator()(const IntConst& it) const {
    if (type.is_pointer() || type.is_half()) return it.value == 0;
    return (type.is_integer() || type.is_bool()) && wrap_to(type, it.value) == it.value;
  }
  bool operator()(const FloatConst& /*it*/) const { return type.is_float(); }
  bool operator()(const Var& it) const { return type == it.type; }
  bool operator()(const Unary& it) const {
    if (type != it.operand.type()) return false;
    if (it.op == UnaryOp::Not) return type.is_bool();
    return it.op == UnaryOp::Negate ? is_arithmetic(type) : is_promoted_integer(type);
  }
  bool operator()(const Binary& it) const {
    const Type& left = it.left.type();
    const Type& right = it.right.type();
    if (is_comparison(it.op)) {
      return type.is_bool() && (is_scalar(left) || left.is_pointer()) && !left.is_half() &&
             (is_assignable(left, right) || is_assignable(right, left));
    }
    if (type != left) return false;
    switch (it.op) {
      case BinaryOp::Add:
      case BinaryOp::Sub:
      case BinaryOp::Mul:
      case BinaryOp::Div: return left == right && is_arithmetic(left);
      case BinaryOp::ShiftLeft:
      case BinaryOp::ShiftRight: return is_promoted_integer(left) && is_promoted_integer(right);
      case BinaryOp::And:
      case BinaryOp::Or: return left == right && left.is_bool();
      default: return left == right && is_promoted_integer(left);
    }
  }
  bool operator()(const Cast& it) const {
    const Type& from = it.operand.type();
    if (from.is_half()) return type == Type{Scalar::F32};
    if (type.is_half()) return from.is_float();
    return is_scalar(type) && (is_scalar(from) || (from.is_pointer() && type.is_bool()));
  }
  bool operator()(const Select& it) const {
    return it.condition.type().is_bool() && is_assignable(type, it.if_true.type()) &&
           is_assignable(type, it.if_false.type());
  }
  bool operator()(const Call& it) const { return fits_signature(it, type); }
  bool operator()(const Load& it) const {
    return type == it.array.type.element() && fits_subscripts(it.array.type, it.subscripts);
  }
  bool operator()(const Address& it) const {
    return is_assignable(type, pointer_to(it.array.type.scalar, it.array.type.read_only)) &&
           fits_subscripts(it.array.type, it.subscripts);
  }
  bool operator()(const Field& it) const {
    return it.record.type() == records::deduced || type_of_field(it.record.type(), it.name) == type;
  }
  bool operator()(const GridQuery& it) const {
    return type == unsigned_type && it.axis >= 0 && it.axis < 3;
  }
};

}  // namespace

bool is_assignable(const Type& to, const Type& from) {
  return to == from || (from.is_pointer() && to == pointer_to(from.scalar, true));
}

bool is_well_typed(const Expr& expr) { return std::visit(Rules{expr.type()}, expr.node().kind); }

}  // namespace heddle::ir
