// C's complex types, on which std::complex is built. In a place, one is a struct of two parts.
#include <clang/AST/ExprCXX.h>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {

Namer Translator::namer() {
  return [this](const ir::Expr& it) {
    return it.as<ir::Var>() != nullptr ? it : builder_.snapshot(it, "part");
  };
}

Complex Translator::converted(const Complex& number, Type type, Where where) const {
  if (const auto* complex = type->getAs<clang::ComplexType>()) {
    type = complex->getElementType();
  }
  const ir::Type part = type_of(type, where);
  return {convert(part, number.real), number.imag ? convert(part, number.imag) : ir::Expr()};
}

Complex Translator::as_it_was(const Complex& number, size_t mark) {
  return {builder_.as_it_was(number.real, mark),
          number.imag ? builder_.as_it_was(number.imag, mark) : ir::Expr()};
}

Complex Translator::read_complex(const Place& place) {
  if (!place.type->isAnyComplexType()) return {read(place)};
  return {read(part(place, 0)), read(part(place, 1))};
}

void Translator::write_complex(const Place& place, const Complex& number) {
  const Complex parts = converted(with_imaginary_part(number), place.type, place.where);
  if (!place.type->isAnyComplexType()) return write(place, parts.real);
  const Place target = pinned(place, "target");
  const size_t mark = builder_.mark();
  write(part(target, 0), parts.real);
  write(part(target, 1), builder_.as_it_was(parts.imag, mark));
}

// Also takes a real expression.
Complex Translator::complex_value(const clang::Expr* expr) {
  expr = unwrapped(expr);
  const Type type = expr->getType();
  const Where where = expr->getExprLoc();
  if (!type->isAnyComplexType()) return {value(expr)};
  const Level level = deeper(tally_.expression_depth, limits::expression_depth, {});
  const auto whole = [&](const Complex& it) {
    return with_imaginary_part(converted(it, type, where));
  };
  if (const auto* op = dyn_cast<clang::BinaryOperator>(expr)) {
    if (op->isAssignmentOp()) return read_complex(assign_complex(*op));
    if (op->isCommaOp()) {
      discard(op->getLHS());
      return complex_value(op->getRHS());
    }
    const std::vector<Complex> it = complex_operands({op->getLHS(), op->getRHS()});
    return whole(complex_operation(op->getOpcode(), it[0], it[1], *op));
  }
  if (const auto* op = dyn_cast<clang::UnaryOperator>(expr); op != nullptr && op->isPRValue()) {
    if (op->isIncrementDecrementOp()) refuse_expression(*op);
    const Complex it = complex_value(op->getSubExpr());
    if (op->getOpcode() == clang::UO_Plus) return it;
    return {op->getOpcode() == clang::UO_Minus ? negate(it.real) : it.real, negate(it.imag)};
  }
  if (const auto* cast = dyn_cast<clang::CastExpr>(expr);
      cast != nullptr && cast->isPRValue() &&
      cast->getCastKind() != clang::CK_LValueToRValueBitCast)
    return whole(complex_value(cast->getSubExpr()));
  if (const auto* literal = dyn_cast<clang::ImaginaryLiteral>(expr)) {
    const ir::Expr imag = value(literal->getSubExpr());
    return {ir::constant(imag.type(), 0), imag};
  }
  const auto* list = dyn_cast<clang::InitListExpr>(expr);
  if (list != nullptr && list->getNumInits() == 1) return whole(complex_value(list->getInit(0)));
  if (list != nullptr && list->getNumInits() == 2) {
    const std::vector<ir::Expr> it = values_in_order(list->inits());
    return {it[0], it[1]};
  }
  if (list != nullptr || isa<clang::CXXScalarValueInitExpr>(expr))
    return whole({ir::constant(ir::int_type, 0)});
  return read_complex(place(expr));
}

// A real operand stays real, as it does for the host's compiler.
std::vector<Complex> Translator::complex_operands(Expressions exprs) {
  std::vector<Complex> numbers;
  std::vector<size_t> marks;
  for (const clang::Expr* expr : exprs) {
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(expr);
    const bool is_real = cast != nullptr && cast->getCastKind() == clang::CK_FloatingRealToComplex;
    numbers.push_back(complex_value(is_real ? cast->getSubExpr() : expr));
    marks.push_back(builder_.mark());
  }
  for (size_t i = numbers.size(); i-- > 0;) numbers[i] = as_it_was(numbers[i], marks[i]);
  return numbers;
}

Complex Translator::complex_operation(clang::BinaryOperatorKind kind, const Complex& left,
                                      const Complex& right, const clang::BinaryOperator& source) {
  const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&source);
  const Type type = compound != nullptr ? compound->getComputationResultType() : source.getType();
  const Where where = source.getExprLoc();
  parts_of(type, where);
  const BinaryOp op = kind == clang::BO_Add   ? BinaryOp::Add
                      : kind == clang::BO_Sub ? BinaryOp::Sub
                      : kind == clang::BO_Mul ? BinaryOp::Mul
                                              : BinaryOp::Div;
  return complex_arithmetic(op, converted(left, type, where), converted(right, type, where),
                            namer());
}

// Either side may be real, in a compound assignment.
Place Translator::assign_complex(const clang::BinaryOperator& op) {
  const bool is_compound = op.isCompoundAssignmentOp();
  Complex number = is_compound ? complex_operands({op.getRHS()})[0] : complex_value(op.getRHS());
  const size_t mark = builder_.mark();
  const Place target = pinned(place(op.getLHS()), "target");
  number = as_it_was(number, mark);
  if (!is_compound) {
    write_complex(target, number);
    return target;
  }
  const auto kind = clang::BinaryOperator::getOpForCompoundAssignment(op.getOpcode());
  if (!clang::BinaryOperator::isAdditiveOp(kind) || !target.type->isAnyComplexType()) {
    write_complex(target, complex_operation(kind, read_complex(target), number, op));
    return target;
  }
  // Each part is updated by a statement of its own, as a reduction must be.
  const ir::Expr imag = number.imag ? builder_.snapshot(number.imag, "part") : ir::Expr();
  for (const auto& [index, amount] : {std::pair(0, number.real), std::pair(1, imag)}) {
    const Place cell = part(target, index);
    if (amount) write(cell, complex_operation(kind, {read(cell)}, {amount}, op).real);
  }
  return target;
}

ir::Expr Translator::complex_differ(const Complex& left, const Complex& right) {
  const Complex first = with_imaginary_part(left);
  const Complex second = with_imaginary_part(right);
  return ir::binary(BinaryOp::Or, arithmetic(BinaryOp::NotEqual, first.real, second.real),
                    arithmetic(BinaryOp::NotEqual, first.imag, second.imag));
}

// Gives a real result, and builds a complex one in `wanted`.
ir::Expr Translator::complex_function(const clang::CallExpr& call, llvm::StringRef name,
                                      const Wanted& wanted) {
  std::vector<Complex> it = complex_operands({call.getArgs(), call.getNumArgs()});
  for (Complex& argument : it) argument = with_imaginary_part(argument);
  const Complex result =
      name == "complex" ? Complex{it[0].real, it[1].real} : complex_call(name, it, namer());
  if (!wanted.object) return result.real;
  write_complex(*wanted.object, result);
  return {};
}

}  // namespace heddle::frontend
