// Values, the places that they are read from and written to, and calls.
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include <limits>
#include <utility>

#include "generator/frontend/math_library.h"
#include "generator/frontend/operations.h"
#include "generator/frontend/translator.h"

namespace heddle::frontend {
namespace {

using clang::Stmt;
using ir::BinaryOp;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

constexpr const char* ways_out =
    "move the call out of the selected function, or pass --partial to leave the function on the "
    "host";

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

// Looks through the nodes that only wrap another.
const clang::Expr* unwrapped(const clang::Expr* expr) {
  expr = expr->IgnoreParens();
  if (const auto* full = dyn_cast<clang::FullExpr>(expr)) return unwrapped(full->getSubExpr());
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(expr)) {
    return unwrapped(temporary->getSubExpr());
  }
  if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(expr)) {
    return unwrapped(argument->getExpr());
  }
  if (const auto* argument = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(expr)) {
    return unwrapped(argument->getReplacement());
  }
  return expr;
}

std::string why_unsupported(const clang::Expr& expr) {
  if (isa<clang::MemberExpr>(expr)) return "members of structs and classes are not supported";
  if (isa<clang::StringLiteral>(expr)) return "string literals are not supported";
  return fmt::format("this expression ({}) is not supported here", expr.getStmtClassName());
}

bool is_null(const ir::Expr& pointer) { return pointer.as<ir::IntConst>() != nullptr; }

// Whether the C or C++ library, or the compiler, provides the function.
bool is_standard(const clang::FunctionDecl& function) {
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const clang::FunctionDecl* definition = function.getDefinition();
  if (definition != nullptr && !sources.isInSystemHeader(definition->getLocation())) return false;
  return function.getBuiltinID() != 0 ||
         (sources.isInSystemHeader(function.getFirstDecl()->getLocation()) &&
          (function.isExternC() || function.isInStdNamespace()));
}

}  // namespace

ir::Expr Translator::value(const clang::Expr* expr) {
  expr = unwrapped(expr);
  if (const auto* op = dyn_cast<clang::CastExpr>(expr)) return conversion(*op);
  if (const auto* op = dyn_cast<clang::BinaryOperator>(expr)) return binary(*op);
  if (const auto* op = dyn_cast<clang::CallExpr>(expr)) return call(*op);
  switch (expr->getStmtClass()) {
    case Stmt::IntegerLiteralClass:
    case Stmt::FloatingLiteralClass:
    case Stmt::CharacterLiteralClass:
    case Stmt::CXXBoolLiteralExprClass:
    case Stmt::CXXScalarValueInitExprClass:
    case Stmt::UnaryExprOrTypeTraitExprClass:
    case Stmt::OffsetOfExprClass:
    case Stmt::TypeTraitExprClass: return folded(*expr);
    case Stmt::DeclRefExprClass: return read_name(*cast<clang::DeclRefExpr>(expr));
    case Stmt::UnaryOperatorClass: return unary(*cast<clang::UnaryOperator>(expr));
    case Stmt::ConditionalOperatorClass: return choice(*cast<clang::ConditionalOperator>(expr));
    case Stmt::StmtExprClass: return statement_expression(*cast<clang::StmtExpr>(expr));
    case Stmt::InitListExprClass: {
      const auto& list = *cast<clang::InitListExpr>(expr);
      const ir::Type type = type_of(list.getType(), list.getExprLoc());
      return list.getNumInits() == 0 ? ir::constant(type, 0) : value(list.getInit(0));
    }
    default: return read(place(expr));
  }
}

ir::Expr Translator::condition(const clang::Expr* expr) {
  return storable(ir::bool_type, value(expr), expr->getExprLoc());
}

// Translates for the side effects alone, which spares the temporaries that hold a value.
void Translator::discard(const clang::Expr* expr) {
  expr = unwrapped(expr);
  const auto* conversion = dyn_cast<clang::CastExpr>(expr);
  const auto* one = dyn_cast<clang::UnaryOperator>(expr);
  const auto* two = dyn_cast<clang::BinaryOperator>(expr);
  if (conversion != nullptr && conversion->getType()->isVoidType()) {
    discard(conversion->getSubExpr());
  } else if (one != nullptr && one->isIncrementDecrementOp()) {
    step(*one, /*is_used=*/false);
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
  } else {
    value(expr);
  }
}

// Each value is as it was before the side effects of those after it.
std::vector<ir::Expr> Translator::values_in_order(const std::vector<const clang::Expr*>& exprs) {
  std::vector<ir::Expr> values;
  std::vector<size_t> marks;
  for (const clang::Expr* expr : exprs) {
    values.push_back(value(expr));
    marks.push_back(builder_.mark());
  }
  for (size_t i = values.size(); i-- > 0;) values[i] = builder_.as_it_was(values[i], marks[i]);
  return values;
}

ir::Expr Translator::folded(const clang::APValue& constant, clang::QualType type,
                            Where where) const {
  const ir::Type scalar{scalar_of(type, where)};
  if (constant.isFloat()) return ir::float_constant(scalar, constant.getFloat().convertToDouble());
  if (!constant.isInt()) refuse(where, "this must be a constant number");
  return ir::constant(scalar,
                      static_cast<int64_t>(constant.getInt().extOrTrunc(64).getZExtValue()));
}

ir::Expr Translator::folded(const clang::Expr& expr) const {
  clang::Expr::EvalResult result;
  const bool is_constant = expr.EvaluateAsRValue(result, context_) && !result.HasSideEffects;
  return folded(is_constant ? result.Val : clang::APValue(), expr.getType(), expr.getExprLoc());
}

ir::Expr Translator::conversion(const clang::CastExpr& cast) {
  const Where where = cast.getExprLoc();
  const clang::Expr* operand = cast.getSubExpr();
  if (isa<clang::ExplicitCastExpr>(cast)) fix_extents(cast.getType());
  switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue:
    case clang::CK_NoOp: return value(operand);
    case clang::CK_ArrayToPointerDecay: return address_of(place(operand));
    case clang::CK_NullToPointer:
      if (operand->HasSideEffects(context_)) discard(operand);
      return ir::constant(ir::pointer_to(ir::Scalar::Void), 0);
    case clang::CK_BitCast: {
      ir::Expr pointer = value(operand);
      const bool keeps_elements = cast.getType()->isVoidPointerType() ||
                                  type_of(cast.getType(), where).scalar == pointer.type().scalar;
      if (pointer.type().is_pointer() && (is_null(pointer) || keeps_elements)) return pointer;
      refuse(where, "this cast changes the type of the elements",
             "declare the pointer with the type that it is accessed as");
    }
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingToIntegral:
    case clang::CK_FloatingCast: {
      const ir::Expr number = value(operand);
      return convert(type_of(cast.getType(), where), number);
    }
    case clang::CK_IntegralToBoolean:
    case clang::CK_FloatingToBoolean:
    case clang::CK_PointerToBoolean: return condition(operand);
    default:
      refuse(where, fmt::format("the conversion from '{}' to '{}' is not supported",
                                operand->getType().getAsString(), cast.getType().getAsString()));
  }
}

ir::Expr Translator::unary(const clang::UnaryOperator& op) {
  if (op.isIncrementDecrementOp()) return step(op, /*is_used=*/true);
  const clang::Expr* operand = op.getSubExpr();
  const ir::Type type = type_of(op.getType(), op.getExprLoc());
  switch (op.getOpcode()) {
    case clang::UO_Plus: return value(operand);
    case clang::UO_Minus: return negate(value(operand));
    case clang::UO_Not: return ir::unary(ir::UnaryOp::Complement, value(operand));
    case clang::UO_LNot: return convert(type, logical_not(condition(operand)));
    case clang::UO_AddrOf: return address_of(place(operand));
    default: return read(place(&op));
  }
}

ir::Expr Translator::binary(const clang::BinaryOperator& op) {
  if (op.isAssignmentOp()) return assignment(op, /*is_used=*/true);
  if (op.isLogicalOp()) return short_circuit(op);
  if (op.isCommaOp()) {
    discard(op.getLHS());
    return value(op.getRHS());
  }
  const std::optional<BinaryOp> operation = operation_of(op.getOpcode());
  if (!operation) refuse(op.getExprLoc(), why_unsupported(op));
  const std::vector<ir::Expr> operands = values_in_order({op.getLHS(), op.getRHS()});
  const ir::Type type = type_of(op.getType(), op.getExprLoc());
  if (operands[0].type().is_pointer() || operands[1].type().is_pointer()) {
    const ir::Expr result = pointer_operation(op, operands[0], operands[1]);
    return type.is_pointer() ? result : convert(type, result);
  }
  return convert(type, arithmetic(*operation, operands[0], operands[1]));
}

ir::Expr Translator::pointer_operation(const clang::BinaryOperator& op, const ir::Expr& left,
                                       const ir::Expr& right) {
  if (op.isAdditiveOp() && right.type().is_value()) {
    return moved(left, op.getOpcode() == clang::BO_Add ? BinaryOp::Add : BinaryOp::Sub, right, op);
  }
  if (op.isAdditiveOp() && left.type().is_value()) return moved(right, BinaryOp::Add, left, op);
  if (!op.isEqualityOp() || (ir::constant_value(left) != 0 && ir::constant_value(right) != 0)) {
    refuse(op.getExprLoc(), "pointers cannot be subtracted, or compared except with null",
           "count with an index");
  }
  const ir::Expr is_set = storable(ir::bool_type, is_null(left) ? right : left, op.getExprLoc());
  return op.getOpcode() == clang::BO_NE ? is_set : logical_not(is_set);
}

ir::Expr Translator::short_circuit(const clang::BinaryOperator& op) {
  const bool is_and = op.getOpcode() == clang::BO_LAnd;
  const ir::Type type = type_of(op.getType(), op.getExprLoc());
  const ir::Expr left = condition(op.getLHS());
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

ir::Expr Translator::choice(const clang::ConditionalOperator& op) {
  const Where where = op.getExprLoc();
  const ir::Expr test = condition(op.getCond());
  ir::Expr if_true;
  ir::Expr if_false;
  ir::Block then_body = builder_.nested([&] { if_true = value(op.getLHS()); });
  ir::Block else_body = builder_.nested([&] { if_false = value(op.getRHS()); });
  ir::Type type = type_of(op.getType(), where);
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
  ir::Expr assigned = value(op.getRHS());
  const size_t mark = builder_.mark();
  const Place target = place(op.getLHS());
  assigned = builder_.as_it_was(assigned, mark);
  if (const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&op)) {
    const BinaryOp operation =
        operation_of(clang::BinaryOperator::getOpForCompoundAssignment(op.getOpcode()))
            .value_or(BinaryOp::Add);
    const ir::Type type = type_of(compound->getComputationLHSType(), op.getExprLoc());
    const ir::Expr old = read(target);
    assigned = type.is_pointer()
                   ? moved(old, operation, assigned, op)
                   : convert(old.type(), arithmetic(operation, convert(type, old), assigned));
  }
  if (is_used && target.subscript) assigned = builder_.snapshot(assigned, "stored");
  write(target, assigned);
  return target.subscript ? assigned : target.var;
}

ir::Expr Translator::step(const clang::UnaryOperator& op, bool is_used) {
  const Place target = place(op.getSubExpr());
  ir::Expr old = read(target);
  if (is_used && (op.isPostfix() || target.subscript)) {
    old = builder_.snapshot(old, ir::stem_of(target.var.name) + "_before");
  }
  const BinaryOp operation = op.isIncrementOp() ? BinaryOp::Add : BinaryOp::Sub;
  const ir::Expr one = ir::constant(ir::int_type, 1);
  ir::Expr next = old.type().is_pointer() ? moved(old, operation, one, op)
                                          : convert(old.type(), arithmetic(operation, old, one));
  write(target, next);
  if (op.isPostfix()) return old;
  return target.subscript ? next : target.var;
}

ir::Expr Translator::call(const clang::CallExpr& call) {
  const Where where = call.getExprLoc();
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (callee == nullptr) {
    refuse(where, "a call through a pointer may reach any host function",
           "call a function that this file defines");
  }
  if (callee->isConstexpr() && call.isPRValue() && call.getType()->isArithmeticType() &&
      call.isCXX11ConstantExpr(context_)) {
    return folded(call);
  }
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  if ((method != nullptr && !method->isStatic()) || callee->getIdentifier() == nullptr ||
      isa<clang::MemberExpr>(call.getCallee()->IgnoreParenImpCasts())) {
    refuse(where, "calls to member functions, operators and lambdas are not supported");
  }
  if (call.getCallee()->HasSideEffects(context_)) refuse(where, why_unsupported(call));
  if (is_standard(*callee)) return library_call(call, *callee);
  const clang::FunctionDecl* definition = nullptr;
  if (!callee->hasBody(definition) || definition->isWeak()) {
    refuse(where,
           fmt::format("the body of '{}' is not known in this file", callee->getNameAsString()),
           fmt::format("define it here or in a header; or {}", ways_out));
  }
  return inline_call(call, *definition);
}

ir::Expr Translator::library_call(const clang::CallExpr& call, const clang::FunctionDecl& callee) {
  const Where where = call.getExprLoc();
  llvm::StringRef name = callee.getName();
  name.consume_front("__builtin_");
  const auto arguments = [&] { return values_in_order({call.arg_begin(), call.arg_end()}); };
  if (llvm::is_contained({"inf", "inff", "huge_val", "huge_valf"}, name)) return folded(call);
  if ((name == "nan" || name == "nanf") && call.getNumArgs() == 1) {
    const auto* payload = dyn_cast<clang::StringLiteral>(call.getArg(0)->IgnoreParenImpCasts());
    if (payload != nullptr && payload->getLength() == 0) {
      return ir::float_constant(type_of(call.getType(), where),
                                std::numeric_limits<double>::quiet_NaN());
    }
  }
  if (name == "expect") return arguments()[0];
  if ((name == "min" || name == "max") && callee.isInStdNamespace() && call.getNumArgs() == 2 &&
      call.getType()->isArithmeticType()) {
    const std::vector<ir::Expr> pair = arguments();
    const size_t lesser = name == "min" ? 1 : 0;
    return ir::select(arithmetic(BinaryOp::Less, pair[lesser], pair[1 - lesser]), pair[1], pair[0]);
  }
  if (is_math_function(name)) {
    if (const auto result = math_call(name, arguments())) {
      return convert(type_of(call.getType(), where), *result);
    }
  }
  if (name == "__assert_fail") {
    refuse(where, "'assert' cannot stop the program from the device",
           "move it to the caller, or pass -DNDEBUG");
  }
  refuse(where, fmt::format("'{}' can run only on the host", name.str()), ways_out);
}

Translator::Place Translator::place(const clang::Expr* expr) {
  expr = expr->IgnoreParens();
  const Where where = expr->getExprLoc();
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(expr)) {
    const bool is_array = name->getType()->isArrayType();
    return {variable_for(*name), is_array ? ir::constant(ir::index_type, 0) : ir::Expr(), where};
  }
  const auto* cell = dyn_cast<clang::ArraySubscriptExpr>(expr);
  if (cell != nullptr && cell->getBase()->getType()->isPointerType()) {
    std::vector<ir::Expr> operands = values_in_order({cell->getLHS(), cell->getRHS()});
    if (cell->getBase() != cell->getLHS()) std::swap(operands[0], operands[1]);
    type_of(expr->getType(), where);
    return pointee(moved(operands[0], BinaryOp::Add, operands[1], *cell->getBase()), where);
  }
  const auto* op = dyn_cast<clang::UnaryOperator>(expr);
  if (op == nullptr || op->getOpcode() != clang::UO_Deref) refuse(where, why_unsupported(*expr));
  const ir::Expr pointer = value(op->getSubExpr());
  type_of(expr->getType(), where);
  return pointee(pointer, where);
}

Translator::Place Translator::pointee(const ir::Expr& pointer, Where where) {
  if (is_null(pointer)) refuse(where, "this pointer is null");
  if (const auto* address = pointer.as<ir::Address>()) {
    const bool is_variable = address->subscripts.empty();
    return {address->array, is_variable ? ir::Expr() : address->subscripts[0], where};
  }
  const ir::Expr named =
      pointer.as<ir::Var>() != nullptr ? pointer : builder_.snapshot(pointer, "pointer");
  return {*named.as<ir::Var>(), ir::constant(ir::index_type, 0), where};
}

ir::Expr Translator::address_of(const Place& place) const {
  check_not_global(place);
  if (!place.subscript) return ir::address(place.var, {});
  if (place.var.type.is_pointer() && ir::constant_value(place.subscript) == 0) return place.var;
  return ir::address(place.var, {place.subscript});
}

// `pointer`, which has the C type of `source`, moved by `count` of what it points to.
ir::Expr Translator::moved(const ir::Expr& pointer, BinaryOp op, const ir::Expr& count,
                           const clang::Expr& source) {
  const Where where = source.getExprLoc();
  if (ir::constant_value(count) == 0) return pointer;
  Place cell = pointee(pointer, where);
  if (!cell.subscript) refuse(where, "a pointer to a single variable cannot be moved");
  type_of(source.getType(), where);
  const ir::Expr cells =
      in_cells(convert(ir::index_type, count), source.getType()->getPointeeType(), where);
  cell.subscript = combine_offsets(op, cell.subscript, cells);
  return address_of(cell);
}

ir::Expr Translator::read(const Place& place) const {
  return place.subscript ? ir::load(place.var, {place.subscript}, locate_(place.where)) : place.var;
}

void Translator::write(const Place& place, const ir::Expr& value) {
  check_not_global(place);
  if (!place.subscript) {
    builder_.add(ir::Assign{place.var, storable(place.var.type, value, place.where)});
    return;
  }
  if (place.var.type.read_only) {
    refuse(place.where, "this writes through a pointer that was const",
           "remove 'const' from the pointer's declaration");
  }
  builder_.add(ir::Store{
      place.var, {place.subscript}, storable(place.var.type.element(), value, place.where)});
}

// `value` as something that a statement can hold in a variable of `type`.
ir::Expr Translator::storable(const ir::Type& type, const ir::Expr& value, Where where) const {
  const auto* address = value.as<ir::Address>();
  const bool points_to_local = address != nullptr && !address->array.type.is_pointer();
  if (type.is_bool()) return points_to_local ? ir::constant(type, 1) : truth_of(value);
  if (type.is_value() && value.type().is_value()) return convert(type, value);
  if (points_to_local) {
    refuse(where,
           fmt::format("the address of local variable '{}' can only initialize a pointer or be "
                       "passed to a function",
                       ir::stem_of(address->array.name)));
  }
  if (type.is_pointer() && ir::constant_value(value) == 0) return ir::constant(type, 0);
  if (type.form != value.type().form || type.scalar != value.type().scalar) {
    refuse(where, "this value does not have the type of the pointer that takes it");
  }
  if (value.type().read_only && !type.read_only) {
    refuse(where, "this drops 'const' from a pointer", "declare both pointers const, or neither");
  }
  return value;
}

}  // namespace heddle::frontend
