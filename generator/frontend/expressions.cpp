// Values, and the places that they are read from and written to.
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/frontend/operations.h"
#include "generator/frontend/translator.h"

namespace heddle::frontend {
namespace {

using clang::Stmt;
using ir::BinaryOp;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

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

bool is_null(const ir::Expr& pointer) { return pointer.as<ir::IntConst>() != nullptr; }

bool is_to_base(const clang::CastExpr& cast) {
  return cast.getCastKind() == clang::CK_DerivedToBase ||
         cast.getCastKind() == clang::CK_UncheckedDerivedToBase;
}

}  // namespace

// Looks through the nodes that only wrap another.
const clang::Expr* Translator::unwrapped(const clang::Expr* expr) {
  expr = expr->IgnoreParens();
  if (const auto* full = dyn_cast<clang::FullExpr>(expr)) return unwrapped(full->getSubExpr());
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(expr)) {
    return unwrapped(temporary->getSubExpr());
  }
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
    refuse("host-only-code", expr.getExprLoc(), "'new', 'delete' and 'throw' need the host");
  }
  refuse("unsupported-construct", expr.getExprLoc(),
         isa<clang::StringLiteral>(expr)
             ? "string literals are not supported"
             : fmt::format("this expression ({}) is not supported here", expr.getStmtClassName()));
}

ir::Expr Translator::value(const clang::Expr* expr) {
  expr = unwrapped(expr);
  if (const auto* op = dyn_cast<clang::CastExpr>(expr)) return conversion(*op);
  if (const auto* op = dyn_cast<clang::BinaryOperator>(expr)) return binary(*op);
  if (const auto* op = dyn_cast<clang::CallExpr>(expr)) return call(*op, {});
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
    case Stmt::CXXConstructExprClass: {  // Of an iterator.
      const auto& construction = *cast<clang::CXXConstructExpr>(expr);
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

ir::Expr Translator::folded(const clang::Expr& expr) const {
  clang::Expr::EvalResult result;
  const bool is_constant = expr.EvaluateAsRValue(result, context_) && !result.HasSideEffects;
  return folded(is_constant ? result.Val : clang::APValue(), expr.getType(), expr.getExprLoc());
}

ir::Expr Translator::size_of(const clang::UnaryExprOrTypeTraitExpr& size) {
  const Type type = size.getTypeOfArgument();
  if (size.getKind() != clang::UETT_SizeOf || !type->isArrayType() || type->isConstantSizeType() ||
      size.isArgumentType() || size.getArgumentExpr()->HasSideEffects(context_)) {
    return folded(size);
  }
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
    case clang::CK_LValueToRValue:
    case clang::CK_ConstructorConversion:
    case clang::CK_UserDefinedConversion: return value(operand);
    case clang::CK_NoOp: return is_explicit ? rounded(type, value(operand)) : value(operand);
    case clang::CK_ArrayToPointerDecay: return address_of(place(operand));
    case clang::CK_NullToPointer:
      if (operand->HasSideEffects(context_)) discard(operand);
      return ir::constant(ir::pointer_to(ir::Scalar::Void), 0);
    case clang::CK_BitCast: return pointer_cast(cast);
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingToIntegral:
    case clang::CK_FloatingCast: {
      const ir::Expr number = value(operand);
      // An integer beside a _Float16 goes straight to the float that C computes in.
      const bool is_operand =
          !is_explicit && !number.type().is_float() && !context_.getLangOpts().CPlusPlus;
      return convert(type_of(type, where), is_operand ? number : rounded(type, number));
    }
    case clang::CK_IntegralToBoolean:
    case clang::CK_FloatingToBoolean:
    case clang::CK_PointerToBoolean: return condition(operand);
    default:
      refuse("unsupported-construct", where,
             fmt::format("the conversion from '{}' to '{}' is not supported",
                         operand->getType().getAsString(), type.getAsString()));
  }
}

ir::Expr Translator::pointer_cast(const clang::CastExpr& cast) {
  const Where where = cast.getExprLoc();
  ir::Expr pointer = value(cast.getSubExpr());
  if (!pointer.type().is_pointer() || !cast.getType()->isPointerType()) refuse_expression(cast);
  if (is_null(pointer)) return pointer;
  const Type from = element_of(cast.getSubExpr()->getType());
  const Type to = element_of(cast.getType());
  if (!points_to_object(pointer)) {
    if (to->isVoidType() || (!is_struct(to) && cell_of(to, where) == pointer.type().scalar)) {
      return pointer;
    }
  } else {
    // While a pointer to an object is a void*, its handle notes the type that it had.
    ir::Address address = *pointer.as<ir::Address>();
    const Outer* outer = object<Outer>(address.array);
    if (outer != nullptr && outer->type->isVoidType()) {
      return to->isVoidType() ? pointer : retyped(*outer, cast.getType(), where);
    }
    const auto note = [](Type it) {
      return it.getCanonicalType().getUnqualifiedType().getAsString();
    };
    const std::string had = from->isVoidType() ? address.array.type.record : note(from);
    if (to->isVoidType() || had == note(to)) {
      address.array.type.record = to->isVoidType() ? had : "";
      return ir::address(address.array, address.subscripts);
    }
  }
  refuse("pointer-use", where, "this cast changes the type of the elements",
         "declare the pointer with the type that it is accessed as");
}

ir::Expr Translator::unary(const clang::UnaryOperator& op) {
  if (op.isIncrementDecrementOp()) return step(op, /*is_used=*/true);
  const clang::Expr* operand = op.getSubExpr();
  if (op.getOpcode() == clang::UO_AddrOf) return address_of(place(operand));
  if (op.getOpcode() == clang::UO_Deref) return read(place(&op));
  const ir::Type type = type_of(op.getType(), op.getExprLoc());
  switch (op.getOpcode()) {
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
  if (!op.isCommaOp()) return operate(op.getOpcode(), op.getLHS(), op.getRHS(), op);
  discard(op.getLHS());
  return value(op.getRHS());
}

ir::Expr Translator::operate(clang::BinaryOperatorKind kind, const clang::Expr* left,
                             const clang::Expr* right, const clang::Expr& source) {
  const Where where = source.getExprLoc();
  const std::optional<BinaryOp> op = operation_of(kind);
  if (!op) refuse_expression(source);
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

Place Translator::place(const clang::Expr* expr) {
  expr = unwrapped(expr);
  const Where where = expr->getExprLoc();
  const Type type = expr->getType();
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(expr)) {
    return named_place(*name->getDecl(), where);
  }
  if (const auto* access = dyn_cast<clang::MemberExpr>(expr)) {
    const clang::Expr* base = access->getBase();
    if (!isa<clang::FieldDecl>(access->getMemberDecl())) {
      if (base->HasSideEffects(context_)) discard(base);
      return named_place(*access->getMemberDecl(), where);
    }
    Place whole = access->isArrow() ? pointee(value(base), base->getType()->getPointeeType(), where)
                                    : place(base);
    whole.where = where;
    return member(whole, *access->getMemberDecl());
  }
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(expr)) {
    return temporary(*literal->getInitializer(), type);
  }
  if (expr->isPRValue()) return temporary(*expr, type);
  const auto* cell = dyn_cast<clang::ArraySubscriptExpr>(expr);
  if (cell != nullptr && cell->getBase()->getType()->isPointerType()) {
    std::vector<ir::Expr> operands = values_in_order({cell->getLHS(), cell->getRHS()});
    if (cell->getBase() != cell->getLHS()) std::swap(operands[0], operands[1]);
    return pointee(moved(operands[0], BinaryOp::Add, operands[1], type, where), type, where);
  }
  if (const auto* cast = dyn_cast<clang::CastExpr>(expr)) {
    if (is_to_base(*cast)) return base_place(place(cast->getSubExpr()), *cast);
    if (cast->getCastKind() == clang::CK_NoOp && !type.isVolatileQualified()) {
      return place(cast->getSubExpr());
    }
  }
  if (const auto* called = dyn_cast<clang::CallExpr>(expr)) {
    return pointee(call(*called, {.address = true}), type, where);
  }
  if (const auto* three = dyn_cast<clang::ConditionalOperator>(expr)) {
    return pointee(choice(*three, /*of_addresses=*/true), type, where);
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(expr)) return place(list->getInit(0));
  const auto* op = dyn_cast<clang::UnaryOperator>(expr);
  if (op == nullptr || op->getOpcode() != clang::UO_Deref) refuse_expression(*expr);
  return pointee(value(op->getSubExpr()), type, where);
}

Place Translator::named_place(const clang::ValueDecl& declaration, Where where) {
  const Type type = declaration.getType();
  if (const auto local = scope_.variables.find(&declaration); local != scope_.variables.end()) {
    return {local->second.var, local->second.subscript, local->second.type, where};
  }
  if (const auto* constant = dyn_cast<clang::EnumConstantDecl>(&declaration)) {
    return new_object(Fixed{folded(clang::APValue(constant->getInitVal()), type, where)}, type,
                      where);
  }
  const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
  if (variable == nullptr) {
    refuse("unsupported-construct", where,
           fmt::format("'{}' cannot be used in this way", declaration.getNameAsString()));
  }
  const clang::APValue* known = known_value(*variable);
  return known != nullptr ? new_object(Fixed{folded(*known, type, where)}, type, where)
                          : outer_variable(*variable, where);
}

Place Translator::base_place(Place derived, const clang::CastExpr& cast) {
  for (const clang::CXXBaseSpecifier* base : cast.path()) {
    derived = member(derived, *base->getType()->getAsCXXRecordDecl());
  }
  return derived;
}

Place Translator::temporary(const clang::Expr& initializer, Type type) {
  const Where where = initializer.getExprLoc();
  if (!is_struct(type) && !type->isArrayType()) {
    return new_scalar("value", plain(type), value(&initializer), where);
  }
  Place local = new_local("value", type, where);
  initialize(local, &initializer);
  return local;
}

Place Translator::member(const Place& whole, const clang::Decl& declaration) {
  return part(whole, index_of_part(whole, declaration));
}

size_t Translator::index_of_part(const Place& whole, const clang::Decl& declaration) const {
  const std::vector<Part> parts = parts_of(whole.type, whole.where);
  const auto found = std::ranges::find(parts, &declaration, &Part::declaration);
  if (found == parts.end()) {
    refuse("unsupported-type", whole.where, "this member is internal to the standard library");
  }
  return static_cast<size_t>(found - parts.begin());
}

Place Translator::part(const Place& whole, size_t index) {
  const Where where = whole.where;
  const Part it = parts_of(whole.type, where).at(index);
  const auto* field = llvm::dyn_cast_or_null<clang::FieldDecl>(it.declaration);
  if (field != nullptr && field->isBitField()) {
    refuse("unsupported-type", where, fmt::format("'{}' is a bit-field", it.name));
  }
  if (const auto* outer = object<Outer>(whole.var)) return outer_part(*outer, it, index, where);
  if (const auto* fields = object<Fields>(whole.var); fields != nullptr && fields->parts[index]) {
    const Place& held = *fields->parts[index];
    return {held.var, held.subscript, held.type, where};
  }
  auto* records = object<Records>(whole.var);
  const Type cell = context_.getBaseElementType(it.type);
  if (records == nullptr || it.declaration == nullptr || cell->isReferenceType() ||
      plain(cell)->isPointerType()) {
    refuse("unsupported-type", where,
           fmt::format("member '{}' of type '{}' is not supported in {}", it.name,
                       it.type.getAsString(context_.getPrintingPolicy()),
                       records == nullptr ? "a local struct" : "an array"),
           "use flat arrays, and indices in place of pointers");
  }
  const ir::Var array = is_struct(cell) ? whole.var : view_of(*records, cell_of(cell, where));
  const int64_t unit = unit_of(it.type);
  if (it.offset % unit != 0 || unit_of(whole.type) % unit != 0) {
    refuse("unsupported-type", where, fmt::format("'{}' is not aligned to its size", it.name),
           "do not pack the struct");
  }
  return {array,
          combine_offsets(BinaryOp::Add, scaled(whole.subscript, unit_of(whole.type) / unit),
                          ir::constant(ir::index_type, it.offset / unit)),
          it.type, where};
}

Place Translator::element(const Place& array, const ir::Expr& index) const {
  const Type type = context_.getAsArrayType(array.type)->getElementType();
  const std::optional<int64_t> known = ir::constant_value(index);
  const ir::Expr cells = known && !type->isVariablyModifiedType()
                             ? scaled(index, bytes_of(type) / unit_of(type))
                             : in_cells(index, type, array.where);
  const auto start = ir::constant_value(array.subscript);
  const auto step = ir::constant_value(cells);
  return {array.var,
          start && step ? ir::constant(ir::index_type, *start + *step)
                        : combine_offsets(BinaryOp::Add, array.subscript, cells),
          type, array.where};
}

Place Translator::pointee(const ir::Expr& pointer, Type type, Where where) {
  if (is_null(pointer)) refuse("pointer-use", where, "this pointer is null");
  if (type.isVolatileQualified()) scalar_of(type, where);
  if (const auto* address = pointer.as<ir::Address>()) {
    const bool is_variable = address->subscripts.empty();
    return {address->array, is_variable ? ir::Expr() : address->subscripts[0], plain(type), where};
  }
  const ir::Expr named =
      pointer.as<ir::Var>() != nullptr ? pointer : builder_.snapshot(pointer, "pointer");
  return {*named.as<ir::Var>(), ir::constant(ir::index_type, 0), plain(type), where};
}

// The same place, whatever later happens to the variables that lead to it.
Place Translator::pinned(const Place& place, std::string_view hint) {
  if (!place.subscript) return place;
  return pointee(builder_.snapshot(address_of(place), hint), place.type, place.where);
}

ir::Expr Translator::address_of(const Place& place) {
  if (!place.subscript) return ir::address(place.var, {});
  if (place.var.type.is_pointer() && ir::constant_value(place.subscript) == 0) return place.var;
  return ir::address(place.var, {place.subscript});
}

// `pointer` moved by `count` of the `type` that it points to.
ir::Expr Translator::moved(const ir::Expr& pointer, BinaryOp op, const ir::Expr& count, Type type,
                           Where where) {
  if (ir::constant_value(count) == 0) return pointer;
  Place cell = pointee(pointer, type, where);
  const Outer* outer = object<Outer>(cell.var);
  if (outer != nullptr && facts_.indexed.insert({outer->root, outer->pointer}).second) {
    throw Restart{};
  }
  if (!cell.subscript) {
    refuse("pointer-use", where, "a pointer to a single variable cannot be moved");
  }
  if (const Type it = context_.getBaseElementType(type); !is_struct(it)) cell_of(it, where);
  const ir::Expr cells = in_cells(convert(ir::index_type, count), type, where);
  cell.subscript = combine_offsets(op, cell.subscript, cells);
  return address_of(cell);
}

// Compares or subtracts two pointers of `type`.
ir::Expr Translator::relate_pointers(BinaryOp op, const ir::Expr& left, const ir::Expr& right,
                                     Type type, Where where) {
  if ((op == BinaryOp::Equal || op == BinaryOp::NotEqual) && (is_null(left) || is_null(right))) {
    const ir::Expr test = is_set(is_null(left) ? right : left);
    return op == BinaryOp::NotEqual ? test : logical_not(test);
  }
  if (!points_to_object(left) && !std::exchange(facts_.compares_pointers, true)) throw Restart{};
  cursor_tested_ = true;
  const Type target = type->getPointeeType();
  const Place first = pointee(left, target, where);
  const Place second = pointee(right, target, where);
  if (first.var != second.var || !first.subscript || !second.subscript || target->isVoidType()) {
    refuse("pointer-use", where,
           "pointers can be compared or subtracted only if both are known to be in one array",
           "count with an index");
  }
  const auto from = exactly_divided(first.subscript, stride_of(type));
  const auto to = exactly_divided(second.subscript, stride_of(type));
  if (from && to && !target->isArrayType()) return ir::binary(op, *from, *to);
  ir::Expr result = ir::binary(op, first.subscript, second.subscript);
  if (op != BinaryOp::Sub) return result;
  return result / in_cells(ir::constant(ir::index_type, 1), target, where);
}

ir::Expr Translator::is_set(const ir::Expr& pointer) {
  cursor_tested_ = true;
  const auto* address = pointer.as<ir::Address>();
  if (address == nullptr || (address->array.type.is_pointer() && !points_to_object(pointer))) {
    return truth_of(pointer);
  }
  if (const auto* outer = object<Outer>(address->array)) return outer_is_set(*outer);
  auto* records = object<Records>(address->array);
  if (records == nullptr || !records->origin) return ir::constant(ir::bool_type, 1);
  return truth_of(view_of(*records, ir::Scalar::U8));
}

void Translator::check_access(const Place& place) const {
  if (!place.subscript && place.type->isPointerType() && place.var.type.is_pointer()) return;
  const ir::Scalar scalar =
      place.subscript ? cell_of(place.type, place.where) : scalar_of(place.type, place.where);
  if (scalar != place.var.type.scalar) {
    refuse("pointer-use", place.where, "this access changes the type of the elements");
  }
}

ir::Expr Translator::read(const Place& place) {
  if (const auto* fixed = object<Fixed>(place.var)) return fixed->value;
  if (const auto* outer = object<Outer>(place.var)) return read_outer(*outer, place.where);
  if (const auto* cursor = object<Cursor>(place.var)) {
    if (!cursor->array) {
      refuse("pointer-use", place.where, "the array that this points into is not yet known here");
    }
    if (cursor->is_single) return ir::address(*cursor->array, {});
    return ir::address(*cursor->array, {scaled(cursor->position, stride_of(place.type))});
  }
  check_access(place);
  if (!place.subscript) return place.var;
  const ir::Expr cell = ir::load(place.var, {place.subscript}, locate_(place.where));
  return place.type->isFloat16Type() ? from_half(cell) : cell;
}

void Translator::write(const Place& place, const ir::Expr& value) {
  if (auto* cursor = object<Cursor>(place.var)) {
    point(*cursor, place, value);
    return;
  }
  const auto* fixed = object<Fixed>(place.var);
  const auto* outer = object<Outer>(place.var);
  const bool is_unheld = place.type->isPointerType() &&
                         (facts_.compares_pointers || is_struct(element_of(place.type)) ||
                          place.type->isVoidPointerType());
  if (fixed != nullptr || (outer != nullptr && is_unheld)) {
    const clang::VarDecl* variable = fixed != nullptr ? fixed->variable : outer->root;
    if (variable != nullptr && facts_.moved.insert(variable).second) throw Restart{};
    refuse("pointer-use", place.where, "this pointer cannot be changed here", "use a subscript");
  }
  if (outer != nullptr) {
    write(storage_of(*outer, place.where), value);
    return;
  }
  check_access(place);
  if (!place.subscript) {
    builder_.add(
        ir::Assign{place.var, storable(place.var.type, rounded(place.type, value), place.where)});
    return;
  }
  if (place.var.type.read_only) {
    refuse("pointer-use", place.where,
           "this writes through a pointer that was const, or to an array passed by value",
           "remove 'const' from the pointer's declaration");
  }
  builder_.add(ir::Store{place.var,
                         {place.subscript},
                         place.type->isFloat16Type()
                             ? to_half(value)
                             : storable(place.var.type.element(), value, place.where)});
}

void Translator::point(Cursor& cursor, const Place& place, const ir::Expr& pointer) {
  if (is_null(pointer)) {
    cursor_cleared_ = place.where;
    return;
  }
  const Place target = pointee(pointer, place.type->getPointeeType(), place.where);
  const auto position =
      target.subscript ? exactly_divided(target.subscript, stride_of(place.type)) : ir::Expr();
  const auto is_target = [&](const Input& input) { return input.parameter.var == target.var; };
  if (!position || cursor.array.value_or(target.var) != target.var ||
      (target.var.type.is_pointer() && std::ranges::none_of(inputs_, is_target))) {
    refuse("pointer-use", place.where, "this pointer must keep to the elements of one array",
           "use a subscript, and a separate pointer for each array");
  }
  cursor.array = target.var;
  cursor.is_single = !target.subscript;
  if (target.subscript) builder_.add(ir::Assign{cursor.position, *position});
}

// How far the subscript goes from one struct to the next. For scalars it is 1.
int64_t Translator::stride_of(Type pointer) const {
  const Type target = element_of(pointer);
  return is_struct(target) && !target->isIncompleteType() ? bytes_of(target) / unit_of(target) : 1;
}

ir::Expr Translator::rounded(Type type, const ir::Expr& value) {
  return type->isFloat16Type() ? from_half(to_half(value)) : value;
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
    refuse("pointer-use", where, "this drops 'const' from a pointer",
           "declare both pointers const, or neither");
  }
  return value;
}

}  // namespace heddle::frontend
