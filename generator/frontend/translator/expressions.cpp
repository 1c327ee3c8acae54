// The value of each kind of expression, and the order in which values are taken.
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include "generator/frontend/flow/endings.h"
#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/rewrite.h"

namespace heddle::frontend {
namespace {

using clang::Stmt;

}  // namespace

// Looks through the nodes that only wrap another.
const clang::Expr* Translator::unwrapped(const clang::Expr* expr) {
  expr = expr->IgnoreParens();
  if (const auto* full = dyn_cast<clang::FullExpr>(expr)) return unwrapped(full->getSubExpr());
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(expr)) {
    return unwrapped(temporary->getSubExpr());
  }
  // An object that needs its destructor is refused where it is made.
  if (const auto* it = dyn_cast<clang::CXXBindTemporaryExpr>(expr))
    return unwrapped(it->getSubExpr());
  if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(expr)) {
    return unwrapped(argument->getExpr());
  }
  if (const auto* it = dyn_cast<clang::CXXDefaultInitExpr>(expr)) return unwrapped(it->getExpr());
  if (const auto* argument = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(expr)) {
    return unwrapped(argument->getReplacement());
  }
  return expr;
}

void Translator::refuse_expression(const clang::Expr& expr) const {
  if (isa<clang::CXXNewExpr, clang::CXXDeleteExpr, clang::CXXThrowExpr>(expr)) {
    refuse("host-only-code", expr.getExprLoc(), "this 'new', 'delete' or 'throw' needs the host");
  }
  if (expr.getType()->isVectorType()) scalar_of(expr.getType(), expr.getExprLoc());
  refuse("unsupported-construct", expr.getExprLoc(),
         isa<clang::StringLiteral>(expr)
             ? "string literals are not supported"
             : fmt::format("this expression ({}) is not supported here", expr.getStmtClassName()));
}

ir::Expr Translator::value(const clang::Expr* expr) {
  expr = unwrapped(expr);
  const Level level = deeper(tally_.expression_depth, limits::expression_depth, {});
  count_operation({});
  if (const auto* op = dyn_cast<clang::CastExpr>(expr))
    return op->getCastKind() == clang::CK_LValueBitCast ? read(place(op)) : conversion(*op);
  if (const auto* op = dyn_cast<clang::BinaryOperator>(expr)) return binary(*op);
  if (const auto* op = dyn_cast<clang::CallExpr>(expr)) return named_if_large(call(*op, {}));
  switch (expr->getStmtClass()) {
    case Stmt::FloatingLiteralClass:
      if (expr->getType()->isFloat16Type() && !cast<clang::FloatingLiteral>(expr)->isExact()) {
        refuse("unsupported-construct", expr->getExprLoc(),
               "compilers disagree about the precision of this constant", "cast it to _Float16");
      }
      return folded(*expr);
    case Stmt::IntegerLiteralClass:
    case Stmt::CharacterLiteralClass:
    case Stmt::CXXBoolLiteralExprClass:
    case Stmt::CXXScalarValueInitExprClass:
    case Stmt::OffsetOfExprClass:
    case Stmt::SizeOfPackExprClass:
    case Stmt::TypeTraitExprClass: return folded(*expr);
    case Stmt::UnaryExprOrTypeTraitExprClass:
      return size_of(*cast<clang::UnaryExprOrTypeTraitExpr>(expr));
    case Stmt::CXXThisExprClass:
      return scope_.self ? scope_.self : outer_this(expr->getType(), expr->getExprLoc());
    case Stmt::CXXNewExprClass: return allocation(*cast<clang::CXXNewExpr>(expr));
    case Stmt::CXXDeleteExprClass:
      if (cast<clang::CXXDeleteExpr>(expr)->getOperatorDelete()->hasBody())
        refuse_expression(*expr);
      release(cast<clang::CXXDeleteExpr>(expr)->getArgument());
      return {};
    case Stmt::CXXTemporaryObjectExprClass:
    case Stmt::CXXConstructExprClass: {  // Of an iterator, or a float of 16 bits.
      const auto& construction = *cast<clang::CXXConstructExpr>(expr);
      if (half_of(expr->getType())) return new_half(construction);
      if (construction.getNumArgs() != 1) refuse_expression(*expr);
      return value(construction.getArg(0));
    }
    case Stmt::CXXRewrittenBinaryOperatorClass: {
      const auto& op = *cast<clang::CXXRewrittenBinaryOperator>(expr);
      if (library_kind(op.getLHS()->getType()) != Library::Iterator) {
        return value(op.getSemanticForm());
      }
      return operate(op.getOperator(), op.getLHS(), op.getRHS(), op);
    }
    case Stmt::UnaryOperatorClass: return unary(*cast<clang::UnaryOperator>(expr));
    case Stmt::ConditionalOperatorClass:
      return choice(*cast<clang::ConditionalOperator>(expr), /*of_addresses=*/false);
    case Stmt::StmtExprClass: return statement_expression(*cast<clang::StmtExpr>(expr));
    case Stmt::InitListExprClass: {
      const auto& list = *cast<clang::InitListExpr>(expr);
      if (list.getNumInits() != 0) return value(list.getInit(0));
      return ir::constant(type_of(list.getType(), list.getExprLoc()), 0);
    }
    default:
      if (expr->isPRValue() && !isa<clang::DeclRefExpr, clang::MemberExpr>(expr)) {
        refuse_expression(*expr);
      }
      return read(place(expr));
  }
}

// A call such as std::min repeats its arguments, so each level of a nest of them doubles the tree.
ir::Expr Translator::named_if_large(const ir::Expr& value) {
  constexpr int most_nodes = 512;
  if (!value || !value.type().is_value()) return value;
  return node_count(value) > most_nodes ? builder_.snapshot(value, "value") : value;
}

ir::Expr Translator::condition(const clang::Expr* expr) {
  if (isa<clang::StringLiteral>(expr->IgnoreParenImpCasts())) return ir::constant(ir::bool_type, 1);
  if (expr->getType()->isAnyComplexType())
    return complex_differ(complex_value(expr), {ir::constant(ir::int_type, 0)});
  return storable(ir::bool_type, value(expr), expr->getExprLoc());
}

// Translates for the side effects alone, which spares the temporaries that hold a value.
void Translator::discard(const clang::Expr* expr) {
  expr = unwrapped(expr);
  const Level level = deeper(tally_.expression_depth, limits::expression_depth, {});
  const auto* conversion = dyn_cast<clang::CastExpr>(expr);
  const auto* one = dyn_cast<clang::UnaryOperator>(expr);
  const auto* two = dyn_cast<clang::BinaryOperator>(expr);
  if (isa<clang::DeclRefExpr, clang::UnaryExprOrTypeTraitExpr, clang::CXXScalarValueInitExpr,
          clang::StringLiteral>(expr->IgnoreParenImpCasts()) &&
      !expr->HasSideEffects(context_))
    return;
  if (never_returns(expr)) {
    fail({expr});
  } else if (conversion != nullptr && conversion->getType()->isVoidType()) {
    discard(conversion->getSubExpr());
  } else if (two != nullptr && two->isAssignmentOp() && two->getType()->isAnyComplexType()) {
    assign_complex(*two);
  } else if (one != nullptr && one->isIncrementDecrementOp()) {
    step(*one, /*is_used=*/false);
  } else if (two != nullptr && two->isAssignmentOp() && is_struct(expr->getType())) {
    assign_struct(two->getLHS(), two->getRHS());
  } else if (two != nullptr && two->isAssignmentOp()) {
    assignment(*two, /*is_used=*/false);
  } else if (two != nullptr && two->isCommaOp()) {
    discard(two->getLHS());
    discard(two->getRHS());
  } else if (two != nullptr && two->isLogicalOp()) {
    const ir::Expr left = condition(two->getLHS());
    builder_.add(ir::IfThenElse{two->getOpcode() == clang::BO_LAnd ? left : logical_not(left),
                                block_of(two->getRHS())});
  } else if (const auto* three = dyn_cast<clang::ConditionalOperator>(expr)) {
    const ir::Expr test = condition(three->getCond());
    builder_.add(ir::IfThenElse{test, block_of(three->getLHS()), block_of(three->getRHS())});
  } else if (is_struct(expr->getType()) || expr->getType()->isArrayType()) {
    place(expr);
  } else {
    value(expr);
  }
}

// Each value is as it was before the side effects of those after it.
std::vector<ir::Expr> Translator::in_order(size_t count,
                                           const std::function<ir::Expr(size_t)>& evaluate) {
  std::vector<ir::Expr> values;
  std::vector<size_t> marks;
  for (size_t i = 0; i < count; ++i) {
    values.push_back(evaluate(i));
    marks.push_back(builder_.mark());
  }
  for (size_t i = values.size(); i-- > 0;) values[i] = builder_.as_it_was(values[i], marks[i]);
  return values;
}

std::vector<ir::Expr> Translator::values_in_order(Expressions exprs) {
  return in_order(exprs.size(), [&](size_t i) { return value(exprs[i]); });
}

ir::Expr Translator::folded(const clang::APValue& constant, Type type, Where where) const {
  const ir::Type scalar{scalar_of(type, where)};
  if (constant.isFloat()) return ir::float_constant(scalar, constant.getFloat().convertToDouble());
  if (!constant.isInt()) refuse("unsupported-construct", where, "this must be a constant number");
  return ir::constant(scalar,
                      static_cast<int64_t>(constant.getInt().extOrTrunc(64).getZExtValue()));
}

// As C++ works out a constant expression.
ir::Expr Translator::folded(const clang::Expr& expr) const {
  clang::Expr::EvalResult result;
  const bool is_constant =
      expr.EvaluateAsRValue(result, context_, /*InConstantContext=*/true) && !result.HasSideEffects;
  return folded(is_constant ? result.Val : clang::APValue(), expr.getType(), expr.getExprLoc());
}

ir::Expr Translator::size_of(const clang::UnaryExprOrTypeTraitExpr& size) {
  const Type type = size.getTypeOfArgument();
  if (size.getKind() != clang::UETT_SizeOf || !type->isArrayType() || type->isConstantSizeType() ||
      (!size.isArgumentType() && size.getArgumentExpr()->HasSideEffects(context_))) {
    return folded(size);
  }
  if (size.isArgumentType()) fix_extents(type);
  const ir::Expr cells = in_cells(ir::constant(ir::index_type, 1), type, size.getExprLoc());
  return convert({ir::Scalar::U64}, cells * unit_of(type));
}

ir::Expr Translator::conversion(const clang::CastExpr& cast) {
  const Where where = cast.getExprLoc();
  const clang::Expr* operand = cast.getSubExpr();
  const Type type = cast.getType();
  const bool is_explicit = isa<clang::ExplicitCastExpr>(cast);
  if (is_explicit) fix_extents(type);
  if (is_to_base(cast) && type->isPointerType()) {
    return address_of(
        base_place(pointee(value(operand), operand->getType()->getPointeeType(), where), cast));
  }
  switch (cast.getCastKind()) {
    case clang::CK_BaseToDerived:
      return address_of(derived_place(
          pointee(value(operand), operand->getType()->getPointeeType(), where), cast));
    case clang::CK_FloatingComplexToReal: return complex_value(operand).real;
    case clang::CK_LValueToRValue:
    case clang::CK_ConstructorConversion:
    case clang::CK_UserDefinedConversion: return value(operand);
    case clang::CK_NoOp: return is_explicit ? rounded(type, value(operand)) : value(operand);
    case clang::CK_ArrayToPointerDecay: return address_of(place(operand));
    case clang::CK_NullToPointer:
      if (operand->HasSideEffects(context_)) discard(operand);
      return ir::constant(ir::pointer_to(ir::Scalar::Void), 0);
    case clang::CK_BitCast: return pointer_cast(cast);
    case clang::CK_LValueToRValueBitCast: return read(punned(place(operand), type));
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingToIntegral:
    case clang::CK_FloatingCast: {
      // gcc spells the limits of double so.
      if (isa<clang::FloatingLiteral>(operand) &&
          type->isSpecificBuiltinType(clang::BuiltinType::Double) &&
          operand->getType()->isSpecificBuiltinType(clang::BuiltinType::LongDouble)) {
        return folded(cast);
      }
      const ir::Expr number = value(operand);
      // An integer beside a _Float16 goes straight to the float that C computes in.
      const bool is_operand =
          !is_explicit && !number.type().is_float() && !context_.getLangOpts().CPlusPlus;
      return convert(type_of(type, where), is_operand ? number : rounded(type, number));
    }
    case clang::CK_IntegralToBoolean:
    case clang::CK_FloatingToBoolean:
    case clang::CK_FloatingComplexToBoolean:
    case clang::CK_PointerToBoolean: return condition(operand);
    default:
      refuse("unsupported-construct", where,
             fmt::format("the conversion from '{}' to '{}' is not supported",
                         operand->getType().getAsString(), type.getAsString()));
  }
}

// `value` as something that a statement can hold in a variable of `type`.
ir::Expr Translator::storable(const ir::Type& type, const ir::Expr& value, Where where) {
  if (type.is_bool()) return value.type().is_pointer() ? is_set(value) : truth_of(value);
  if (type.is_value() && value.type().is_value()) return convert(type, value);
  if (points_to_object(value)) {
    refuse("pointer-use", where,
           "the address of a variable can only initialize a pointer or be passed to a function");
  }
  if (type.is_pointer() && ir::constant_value(value) == 0) return ir::constant(type, 0);
  if (type.form != value.type().form || type.scalar != value.type().scalar) {
    refuse("pointer-use", where, "this value does not have the type of the pointer that takes it");
  }
  if (value.type().read_only && !type.read_only) {
    drop_const(value);
    refuse("pointer-use", where, "this drops 'const' from a pointer",
           "declare both pointers const, or neither");
  }
  return value;
}

}  // namespace heddle::frontend
