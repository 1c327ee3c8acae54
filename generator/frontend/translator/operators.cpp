// C's operators, with their side effects hoisted.
#include <utility>

#include "generator/frontend/flow/endings.h"
#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {
namespace {

std::optional<BinaryOp> operation_of(clang::BinaryOperatorKind kind) {
  switch (kind) {
    case clang::BO_Add: return BinaryOp::Add;
    case clang::BO_Sub: return BinaryOp::Sub;
    case clang::BO_Mul: return BinaryOp::Mul;
    case clang::BO_Div: return BinaryOp::Div;
    case clang::BO_Rem: return BinaryOp::Mod;
    case clang::BO_Shl: return BinaryOp::ShiftLeft;
    case clang::BO_Shr: return BinaryOp::ShiftRight;
    case clang::BO_And: return BinaryOp::BitAnd;
    case clang::BO_Or: return BinaryOp::BitOr;
    case clang::BO_Xor: return BinaryOp::BitXor;
    case clang::BO_LT: return BinaryOp::Less;
    case clang::BO_LE: return BinaryOp::LessEqual;
    case clang::BO_GT: return BinaryOp::Greater;
    case clang::BO_GE: return BinaryOp::GreaterEqual;
    case clang::BO_EQ: return BinaryOp::Equal;
    case clang::BO_NE: return BinaryOp::NotEqual;
    default: return std::nullopt;
  }
}

}  // namespace

ir::Expr Translator::unary(const clang::UnaryOperator& op) {
  if (op.isIncrementDecrementOp()) return step(op, /*is_used=*/true);
  const clang::Expr* operand = op.getSubExpr();
  if (op.getOpcode() == clang::UO_AddrOf) return address_of(place(operand));
  if (op.getOpcode() == clang::UO_Deref) return read(place(&op));
  const ir::Type type = type_of(op.getType(), op.getExprLoc());
  switch (op.getOpcode()) {
    case clang::UO_Real: return complex_value(operand).real;
    case clang::UO_Imag: return with_imaginary_part(complex_value(operand)).imag;
    case clang::UO_Plus: return value(operand);
    case clang::UO_Minus: return negate(value(operand));
    case clang::UO_Not: return ir::unary(ir::UnaryOp::Complement, value(operand));
    case clang::UO_LNot: return convert(type, logical_not(condition(operand)));
    default: refuse_expression(op);
  }
}

ir::Expr Translator::binary(const clang::BinaryOperator& op) {
  if (op.isAssignmentOp()) return assignment(op, /*is_used=*/true);
  if (op.isLogicalOp()) return short_circuit(op);
  if (op.isEqualityOp() &&
      (op.getLHS()->getType()->isAnyComplexType() || op.getRHS()->getType()->isAnyComplexType())) {
    const std::vector<Complex> it = complex_operands({op.getLHS(), op.getRHS()});
    const ir::Expr differ = complex_differ(it[0], it[1]);
    return convert(type_of(op.getType(), op.getExprLoc()),
                   op.getOpcode() == clang::BO_NE ? differ : logical_not(differ));
  }
  if (!op.isCommaOp()) return operate(op.getOpcode(), op.getLHS(), op.getRHS(), op);
  discard(op.getLHS());
  return value(op.getRHS());
}

ir::Expr Translator::operate(clang::BinaryOperatorKind kind, const clang::Expr* left,
                             const clang::Expr* right, const clang::Expr& source) {
  const Where where = source.getExprLoc();
  const std::optional<BinaryOp> op = operation_of(kind);
  if (!op) refuse_expression(source);
  if (op == BinaryOp::Mod || op == BinaryOp::BitAnd) {
    if (const auto bits = low_address_bits(*op, left, right))
      return convert(type_of(source.getType(), where), *bits);
  }
  const std::vector<ir::Expr> operands = values_in_order({left, right});
  if (const Type type = plain(source.getType()); type->isPointerType()) {
    const size_t pointer = operands[0].type().is_pointer() ? 0 : 1;
    return moved(operands[pointer], *op, operands[1 - pointer], type->getPointeeType(), where);
  }
  const ir::Type type = type_of(source.getType(), where);
  if (operands[0].type().is_pointer() || operands[1].type().is_pointer()) {
    return convert(type,
                   relate_pointers(*op, operands[0], operands[1], plain(left->getType()), where));
  }
  const ir::Expr result = convert(type, arithmetic(*op, operands[0], operands[1]));
  return context_.getLangOpts().CPlusPlus ? rounded(source.getType(), result) : result;
}

ir::Expr Translator::short_circuit(const clang::BinaryOperator& op) {
  const bool is_and = op.getOpcode() == clang::BO_LAnd;
  const ir::Type type = type_of(op.getType(), op.getExprLoc());
  const ir::Expr left = condition(op.getLHS());
  if (ir::constant_value(left) == (is_and ? 0 : 1)) return convert(type, left);
  ir::Expr right;
  ir::Block effects = builder_.nested([&] { right = condition(op.getRHS()); });
  if (effects.empty()) {
    return convert(type, ir::binary(is_and ? BinaryOp::And : BinaryOp::Or, left, right));
  }
  const ir::Var holds = builder_.fresh("holds", ir::bool_type);
  builder_.add(ir::Declare{holds, left});
  effects.push_back(ir::make(ir::Assign{holds, right}, builder_.location()));
  builder_.add(ir::IfThenElse{is_and ? holds : logical_not(holds), std::move(effects), {}});
  return convert(type, holds);
}

ir::Expr Translator::choice(const clang::ConditionalOperator& op, bool of_addresses) {
  const Where where = op.getExprLoc();
  const auto operand = [&](const clang::Expr* it) {
    return of_addresses ? address_of(place(it)) : value(it);
  };
  const ir::Expr test = condition(op.getCond());
  if (const bool fails_first = never_returns(op.getLHS());
      fails_first || never_returns(op.getRHS())) {
    builder_.add(ir::IfThenElse{fails_first ? test : logical_not(test),
                                block_of(fails_first ? op.getLHS() : op.getRHS())});
    return operand(fails_first ? op.getRHS() : op.getLHS());
  }
  if (const auto known = ir::constant_value(test)) {
    return operand(*known != 0 ? op.getLHS() : op.getRHS());
  }
  ir::Expr if_true;
  ir::Expr if_false;
  ir::Block then_body = builder_.nested([&] { if_true = operand(op.getLHS()); });
  ir::Block else_body = builder_.nested([&] { if_false = operand(op.getRHS()); });
  if (!if_true || !if_false) refuse_expression(op);
  const auto* first = if_true.as<ir::Address>();
  const auto* second = if_false.as<ir::Address>();
  if (first != nullptr && second != nullptr && first->array == second->array &&
      !first->subscripts.empty() && !second->subscripts.empty() && then_body.empty() &&
      else_body.empty()) {
    return ir::address(first->array,
                       {ir::select(test, first->subscripts[0], second->subscripts[0])});
  }
  if (points_to_object(if_true) || points_to_object(if_false)) {
    refuse("pointer-use", where, "this chooses between variables or structs by their address",
           "choose between their values");
  }
  ir::Type type =
      type_of(of_addresses ? context_.getPointerType(op.getType()) : op.getType(), where);
  type.read_only = if_true.type().read_only || if_false.type().read_only;
  if_true = storable(type, if_true, where);
  if_false = storable(type, if_false, where);
  if (then_body.empty() && else_body.empty()) return ir::select(test, if_true, if_false);

  const ir::Var chosen = builder_.fresh("chosen", type);
  builder_.add(ir::Declare{chosen, {}});
  then_body.push_back(ir::make(ir::Assign{chosen, if_true}, builder_.location()));
  else_body.push_back(ir::make(ir::Assign{chosen, if_false}, builder_.location()));
  builder_.add(ir::IfThenElse{test, std::move(then_body), std::move(else_body)});
  return chosen;
}

// The right side runs first, as C++ requires and C allows.
ir::Expr Translator::assignment(const clang::BinaryOperator& op, bool is_used) {
  if (op.getRHS()->getType()->isAnyComplexType()) {
    if (op.getType()->isBooleanType()) refuse_expression(op);
    return read(assign_complex(op));
  }
  ir::Expr assigned = value(op.getRHS());
  const size_t mark = builder_.mark();
  const Place target = place(op.getLHS());
  assigned = builder_.as_it_was(assigned, mark);
  if (const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&op)) {
    const BinaryOp operation =
        operation_of(clang::BinaryOperator::getOpForCompoundAssignment(op.getOpcode()))
            .value_or(BinaryOp::Add);
    const Type type = compound->getComputationLHSType();
    const ir::Expr old = read(target);
    assigned = type->isPointerType()
                   ? moved(old, operation, assigned, type->getPointeeType(), target.where)
                   : arithmetic(operation, convert(type_of(type, target.where), old), assigned);
  }
  if (!target.subscript || !is_used) {
    write(target, assigned);
    return is_used ? read(target) : ir::Expr();
  }
  assigned =
      storable(type_of(target.type, target.where), rounded(target.type, assigned), target.where);
  assigned = builder_.snapshot(assigned, "stored");
  write(target, assigned);
  return assigned;
}

// Goes through a temporary, since the right side may read the left.
Place Translator::assign_struct(const clang::Expr* left, const clang::Expr* right) {
  const Place source = temporary(*right, left->getType());
  Place target = pinned(place(left), "target");
  copy(target, source);
  return target;
}

ir::Expr Translator::step(const clang::UnaryOperator& op, bool is_used) {
  const Place target = place(op.getSubExpr());
  ir::Expr old = read(target);
  if (is_used && (op.isPostfix() || target.subscript)) {
    const auto* named = old.as<ir::Var>();
    old = builder_.snapshot(old,
                            ir::stem_of((named != nullptr ? *named : target.var).name) + "_before");
  }
  const BinaryOp operation = op.isIncrementOp() ? BinaryOp::Add : BinaryOp::Sub;
  const ir::Expr one = ir::constant(ir::int_type, 1);
  ir::Expr next = old.type().is_pointer()
                      ? moved(old, operation, one, op.getType()->getPointeeType(), target.where)
                      : rounded(target.type, convert(old.type(), arithmetic(operation, old, one)));
  write(target, next);
  if (op.isPostfix()) return old;
  return target.subscript ? next : read(target);
}

}  // namespace heddle::frontend
