#include <clang/AST/RecordLayout.h>

#include "generator/frontend/host_code/summarizer.h"

namespace heddle::frontend {
namespace {

constexpr int most_visits = 30'000;

bool is_aggregate(clang::QualType type) { return type->isRecordType() || type->isArrayType(); }

// What stands for another expression. Null for the rest.
const clang::Expr* wrapped_by(const clang::Expr& expr) {
  if (const auto* it = dyn_cast<clang::CXXDefaultArgExpr>(&expr)) return it->getExpr();
  if (const auto* it = dyn_cast<clang::CXXDefaultInitExpr>(&expr)) return it->getExpr();
  if (const auto* it = dyn_cast<clang::ConstantExpr>(&expr)) return it->getSubExpr();
  if (const auto* it = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(&expr))
    return it->getReplacement();
  if (const auto* it = dyn_cast<clang::CXXRewrittenBinaryOperator>(&expr))
    return it->getSemanticForm();
  if (const auto* it = dyn_cast<clang::InitListExpr>(&expr); it != nullptr && it->isTransparent())
    return it->getInit(0);
  return expr.IgnoreParens() != &expr ? expr.IgnoreParens() : nullptr;
}

}  // namespace

Summarizer::Value Summarizer::evaluate(const clang::Expr* expr) {
  using namespace clang;
  if (expr == nullptr) return {};
  if (++visits_ > most_visits) throw TooLarge{};
  const Type type = expr->getType();
  if (Expr::EvalResult known; expr->isPRValue() && width_of(type) != 0 &&
                              type->isIntegralOrEnumerationType() &&
                              expr->EvaluateAsInt(known, context_))
    return {Term::of(known.Val.getInt().extOrTrunc(64).getSExtValue())};
  if (const Expr* inner = wrapped_by(*expr)) return evaluate(inner);
  if (const auto* it = dyn_cast<OpaqueValueExpr>(expr)) return opaque_values_.lookup(it);
  if (expr->isPRValue() && is_aggregate(type)) return temporary(*expr);
  if (const auto* it = dyn_cast<DeclRefExpr>(expr)) return address_of(*it->getDecl());
  if (const auto* it = dyn_cast<CastExpr>(expr)) return evaluate_cast(*it);
  if (const auto* it = dyn_cast<UnaryOperator>(expr)) return evaluate_unary(*it);
  if (const auto* it = dyn_cast<BinaryOperator>(expr)) return evaluate_binary(*it);
  if (const auto* it = dyn_cast<MemberExpr>(expr)) return evaluate_member(*it);
  if (const auto* it = dyn_cast<CallExpr>(expr)) return call(*it, {});
  if (const auto* it = dyn_cast<StmtExpr>(expr)) return evaluate_block(*it);
  if (const auto* it = dyn_cast<CXXNewExpr>(expr)) return allocate(*it);
  if (const auto* it = dyn_cast<AbstractConditionalOperator>(expr))
    return evaluate_choice(*it, nullptr);
  if (const auto* it = dyn_cast<ArraySubscriptExpr>(expr); it != nullptr && expr->isGLValue()) {
    const Value base = evaluate(it->getBase());
    Term index = as_number(evaluate(it->getIdx()));
    if (!index.is_known() && has_true_length(*it->getBase())) {
      const Type array = it->getBase()->IgnoreParenImpCasts()->getType();
      index = script_.apply("..", Term::of(0),
                            Term::of(context_.getAsConstantArrayType(array)->getSExtSize() - 1));
    }
    return moved(base, script_.apply("*", index, bytes_of(type)));
  }
  if (const auto* it = dyn_cast<MaterializeTemporaryExpr>(expr)) {
    const Value object = temporary(*it->getSubExpr());
    if (it->getExtendingDecl() != nullptr && type.isDestructedType() != Type::DK_none)
      activations_.back().to_destroy.push_back(temporaries_.pop_back_val());
    return object;
  }
  if (const auto* it = dyn_cast<CompoundLiteralExpr>(expr)) {
    const Value object = temporary(*it->getInitializer());
    return expr->isGLValue() ? object : read(object, type);
  }
  if (const auto* it = dyn_cast<ExprWithCleanups>(expr)) {
    Value value;
    with_temporaries([&] { value = evaluate(it->getSubExpr()); });
    return value;
  }
  if (isa<CXXThisExpr>(expr)) {
    const Activation& active = activations_.back();
    return active.function != nullptr ? active.self : Value{script_.argument("this")};
  }
  if (isa<StringLiteral, PredefinedExpr, SourceLocExpr>(expr)) return library_;
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr>(expr))
    return {width_of(type) != 0 ? Term::of(0) : Term{}};
  if (const auto* it = dyn_cast<CXXDeleteExpr>(expr)) {
    deallocate(*it);
  } else if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr)) {
    if (size->isArgumentType()) evaluate_extents(size->getArgumentType());
    if (!size->isArgumentType()) evaluate(size->getArgumentExpr());
    if (size->getKind() == UETT_SizeOf) return {bytes_of(size->getTypeOfArgument())};
  } else if (const auto* atomic = dyn_cast<AtomicExpr>(expr)) {
    step("signal");
    for (const Expr* operand : Arguments(atomic->getSubExprs(), atomic->getNumSubExprs())) {
      const Value value = evaluate(operand);
      if (operand->getType()->isPointerType())
        touch("write", value, bytes_of(operand->getType()->getPointeeType()));
    }
  } else if (isa<FloatingLiteral, ImaginaryLiteral, IntegerLiteral, VAArgExpr, InitListExpr,
                 CXXThrowExpr, CXXPseudoDestructorExpr>(expr)) {
    for (const Stmt* child : expr->children()) evaluate(llvm::cast_or_null<Expr>(child));
    if (isa<CXXThrowExpr>(expr)) step("maybe");
  } else {
    unseen();
  }
  return {};
}

Summarizer::Value Summarizer::evaluate_cast(const clang::CastExpr& cast) {
  const clang::Expr& operand = *cast.getSubExpr();
  if (const auto* written = dyn_cast<clang::ExplicitCastExpr>(&cast))
    evaluate_extents(written->getTypeAsWritten());
  if (cast.getCastKind() == clang::CK_FloatingToIntegral && width_of(cast.getType()) != 0) {
    if (const auto value = passed_as_written(operand)) return *value;
  }
  const Value value = evaluate(&operand);
  const auto record_of = [](Type it) { return it->isPointerType() ? it->getPointeeType() : it; };
  switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue: return read_lvalue(operand, value);
    case clang::CK_LValueToRValueBitCast:
      touch("read", value, bytes_of(operand.getType()));
      return {};
    case clang::CK_NullToPointer: return {Term::of(0)};
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase:
    case clang::CK_BaseToDerived: {
      const bool is_up = is_to_base(cast);
      const Term offset = offset_of_base(cast, record_of((is_up ? operand : cast).getType()));
      const Value other = moved(value, is_up ? offset : script_.apply("-", Term::of(0), offset));
      return cast.isGLValue() || value.object ? other : selected(truth_of(value), other, value);
    }
    case clang::CK_FunctionToPointerDecay:
    case clang::CK_ArrayToPointerDecay:
    case clang::CK_NoOp:
    case clang::CK_LValueBitCast:
    case clang::CK_UserDefinedConversion: return value;
    case clang::CK_BitCast:
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToPointer:
    case clang::CK_PointerToBoolean:
    case clang::CK_PointerToIntegral: return converted(value, operand.getType(), cast.getType());
    default: return {};
  }
}

// Scripts have no floats, but `(int)(0.25 * n)` can be an argument if it means the same before the
// code as within it.
std::optional<Summarizer::Value> Summarizer::passed_as_written(const clang::Expr& expr) {
  using namespace clang;
  const bool differs = holds(&expr, [&](const Stmt& it) {
    if (const VarDecl* variable = variable_named(&it)) {
      const Value address = address_of(*variable);
      return !is_in(address, Home::Private) || cells_.contains({*address.object, 0}) ||
             !around_.can_name(*variable);
    }
    if (const auto* binary = dyn_cast<BinaryOperator>(&it)) {
      return !binary->isAdditiveOp() && binary->getOpcode() != BO_Mul &&
             (binary->getOpcode() != BO_Div || !binary->getType()->isFloatingType());
    }
    const auto* cast = dyn_cast<CStyleCastExpr>(&it);
    return cast != nullptr ? !isa<BuiltinType>(cast->getTypeAsWritten())
                           : !isa<ImplicitCastExpr, ParenExpr, IntegerLiteral, FloatingLiteral>(it);
  });
  if (differs || activations_.size() > 1) return std::nullopt;
  std::string text;
  llvm::raw_string_ostream stream(text);
  expr.printPretty(stream, nullptr, policy_of(context_));
  return Value{script_.argument("(" + text + ")")};
}

Summarizer::Value Summarizer::converted(const Value& value, Type from, Type to) {
  const Width old_width = width_of(from.getUnqualifiedType());
  const Width width = width_of(to.getUnqualifiedType());
  if (to->isBooleanType()) return {truth_of(value)};
  if (width == 0 || old_width == 0) return {};
  const bool fits = width == old_width || width == 8 ||
                    (std::abs(width) > std::abs(old_width) && (width < 0 || old_width > 0));
  return fits ? value : Value{script_.converted(as_number(value), width)};
}

Summarizer::Value Summarizer::read_lvalue(const clang::Expr& lvalue, const Value& address) {
  const clang::FieldDecl* bits = lvalue.getSourceBitField();
  if (bits == nullptr) return read(address, lvalue.getType());
  touch("read", address, Term::of(bits->getBitWidthValue(context_) / 8 + 2));
  return {};
}

// Returns the value that is stored.
Summarizer::Value Summarizer::update(const clang::Expr& target, const Value& address, bool reads,
                                     llvm::function_ref<Value(const Value&)> new_value) {
  const Value value = new_value(reads ? read_lvalue(target, address) : Value{});
  if (const clang::FieldDecl* bits = target.getSourceBitField()) {
    touch("write", address, Term::of(bits->getBitWidthValue(context_) / 8 + 2));
    return {};
  }
  write(address, target.getType(), value);
  return value;
}

Summarizer::Value Summarizer::evaluate_unary(const clang::UnaryOperator& unary) {
  const clang::Expr& operand = *unary.getSubExpr();
  const Value value = evaluate(&operand);
  const Type type = operand.getType();
  if (unary.isIncrementDecrementOp()) {
    Value old;
    const Value changed = update(operand, value, true, [&](const Value& it) {
      old = it;
      return operate(unary.isIncrementOp() ? clang::BO_Add : clang::BO_Sub, it, {Term::of(1)}, type,
                     context_.IntTy, type);
    });
    return unary.isGLValue() ? value : unary.isPrefix() ? changed : old;
  }
  switch (unary.getOpcode()) {
    case clang::UO_AddrOf:
    case clang::UO_Deref:
    case clang::UO_Plus:
    case clang::UO_Real: return value;
    case clang::UO_Imag:
      return unary.isGLValue() ? moved(value, bytes_of(unary.getType())) : Value{};
    case clang::UO_LNot: return {script_.negation(truth_of(value))};
    case clang::UO_Minus: return operate(clang::BO_Sub, {Term::of(0)}, value, type, type, type);
    case clang::UO_Not: return operate(clang::BO_Sub, {Term::of(-1)}, value, type, type, type);
    default: unseen(); return {};
  }
}

Summarizer::Value Summarizer::evaluate_binary(const clang::BinaryOperator& binary) {
  const clang::Expr &left = *binary.getLHS(), &right = *binary.getRHS();
  if (binary.isAssignmentOp()) {
    const Value operand = evaluate(&right);
    const Value address = evaluate(&left);
    if (is_aggregate(left.getType())) {
      copy(address, operand, left.getType());
      return address;
    }
    const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&binary);
    const Value stored = update(left, address, compound != nullptr, [&](const Value& old) {
      if (compound == nullptr) return operand;
      const Type common = compound->getComputationLHSType();
      const Type result = compound->getComputationResultType();
      return converted(
          operate(clang::BinaryOperator::getOpForCompoundAssignment(binary.getOpcode()),
                  converted(old, left.getType(), common), operand, common, right.getType(), result),
          result, left.getType());
    });
    return binary.isGLValue() ? address : stored;
  }
  const Value first = evaluate(&left);
  if (binary.isLogicalOp()) {
    const bool is_and = binary.getOpcode() == clang::BO_LAnd;
    const Term goes_on = is_and ? truth_of(first) : script_.negation(truth_of(first));
    Term second;
    branch(goes_on, [&] { second = truth_of(evaluate(&right)); });
    return {script_.selected(goes_on, second, Term::of(is_and ? 0 : 1))};
  }
  const Value second = evaluate(&right);
  if (binary.isCommaOp()) return second;
  if (binary.isPtrMemOp()) return {};
  return operate(binary.getOpcode(), first, second, left.getType(), right.getType(),
                 binary.getType());
}

Summarizer::Value Summarizer::operate(clang::BinaryOperatorKind op, const Value& left,
                                      const Value& right, Type left_type, Type right_type,
                                      Type type) {
  using namespace clang;
  if (op == BO_Add && right_type->isPointerType())
    return operate(op, right, left, right_type, left_type, type);
  if (left_type->isPointerType() && BinaryOperator::isAdditiveOp(op)) {
    const Term cell = bytes_of(left_type->getPointeeType());
    if (right_type->isPointerType()) return {script_.apply("/", distance(right, left), cell)};
    const Term bytes = script_.apply("*", as_number(right), cell);
    return moved(left, op == BO_Add ? bytes : script_.apply("-", Term::of(0), bytes));
  }
  const bool is_test = BinaryOperator::isComparisonOp(op);
  if (width_of(left_type) == 0 || width_of(type) == 0)
    return {is_test ? Term::either_truth() : Term{}};
  Term a = left.object == right.object ? left.offset : as_number(left);
  Term b = left.object == right.object ? right.offset : as_number(right);
  const bool needs_sign =
      op == BO_Div || op == BO_Rem || op == BO_Shr || BinaryOperator::isRelationalOp(op);
  if (needs_sign && width_of(left_type) == 8 && left_type->isUnsignedIntegerOrEnumerationType()) {
    a = script_.natural(a);
    b = script_.natural(b);
  }
  Term value;
  switch (op) {
    case BO_LT: return {script_.apply("<", a, b)};
    case BO_GT: return {script_.apply("<", b, a)};
    case BO_LE: return {script_.negation(script_.apply("<", b, a))};
    case BO_GE: return {script_.negation(script_.apply("<", a, b))};
    case BO_EQ: return {script_.apply("=", a, b)};
    case BO_NE: return {script_.negation(script_.apply("=", a, b))};
    case BO_Shl: value = script_.apply("{", a, b); break;
    case BO_Shr: value = script_.apply("}", a, b); break;
    default:
      if (left.object) return {};
      value = script_.apply(BinaryOperator::getOpcodeStr(op), a, b);
  }
  if (type->isBooleanType()) return {};
  const bool may_wrap = width_of(type) != -4 || op == BO_Shl;
  return {may_wrap ? script_.converted(value, width_of(type)) : value};
}

Summarizer::Value Summarizer::evaluate_choice(const clang::AbstractConditionalOperator& choice,
                                              const Value* target) {
  if (const auto* it = dyn_cast<clang::BinaryConditionalOperator>(&choice)) {
    const Value common = evaluate(it->getCommon());
    opaque_values_[it->getOpaqueValue()] = common;
  }
  const Term truth = truth_of(evaluate(choice.getCond()));
  Value if_true, if_false;
  const auto take = [&](const clang::Expr* side, Value& value) {
    target != nullptr ? initialize(*target, choice.getType(), side) : void(value = evaluate(side));
  };
  branch(
      truth, [&] { take(choice.getTrueExpr(), if_true); },
      [&] { take(choice.getFalseExpr(), if_false); });
  // std::max gives one of two variables, of which only the value is wanted.
  const Type type = choice.getType();
  if (choice.isGLValue() && type.isConstQualified() && width_of(type) != 0 &&
      if_true.object != if_false.object && (has_cells(if_true) || has_cells(if_false))) {
    const Value both = new_object(Home::Local);
    branch(
        truth, [&] { write(both, type, read(if_true, type)); },
        [&] { write(both, type, read(if_false, type)); });
    return both;
  }
  return selected(truth, if_true, if_false);
}

Summarizer::Value Summarizer::evaluate_member(const clang::MemberExpr& member) {
  const Value record = evaluate(member.getBase());
  const auto* field = dyn_cast<clang::FieldDecl>(member.getMemberDecl());
  if (field == nullptr) return address_of(*member.getMemberDecl());
  const Value address = field_of(record, *field);
  if (field->getType()->isReferenceType()) return fetch(address, 8);
  return member.isGLValue() || is_aggregate(member.getType()) ? address
                                                              : read_lvalue(member, address);
}

Summarizer::Value Summarizer::evaluate_block(const clang::StmtExpr& block) {
  const std::vector<const clang::Stmt*> list(block.getSubStmt()->body_begin(),
                                             block.getSubStmt()->body_end());
  const auto* last = list.empty() ? nullptr : dyn_cast<clang::Expr>(list.back());
  const size_t older = activations_.back().to_destroy.size();
  if (run_list(llvm::ArrayRef(list).drop_back(last != nullptr ? 1 : 0)) != Flow::Onward) {
    activations_.back().returns_anywhere = true;
    step("maybe");
  }
  const Value value = evaluate(last);
  end_scope(older);
  return value;
}

Summarizer::Value Summarizer::field_of(const Value& record, const clang::FieldDecl& field) {
  return moved(record, Term::of(static_cast<int64_t>(context_.getFieldOffset(&field) / 8)));
}

Term Summarizer::offset_of_base(const clang::CastExpr& cast, Type derived) {
  int64_t offset = 0;
  for (const clang::CXXBaseSpecifier* base : cast.path()) {
    if (base->isVirtual()) return {};
    offset += context_.getASTRecordLayout(derived->getAsCXXRecordDecl())
                  .getBaseClassOffset(base->getType()->getAsCXXRecordDecl())
                  .getQuantity();
    derived = base->getType();
  }
  return Term::of(offset);
}

Summarizer::Value Summarizer::temporary(const clang::Expr& expr) {
  const Value object = new_object(Home::Local);
  initialize(object, expr.getType(), &expr);
  if (expr.getType().isDestructedType() != Type::DK_none)
    temporaries_.push_back({object, expr.getType()});
  return object;
}

void Summarizer::with_temporaries(llvm::function_ref<void()> work) {
  const size_t older = temporaries_.size();
  work();
  const std::vector<Doomed> ended(temporaries_.begin() + older, temporaries_.end());
  temporaries_.resize(older);
  destroy_all(ended);
}

void Summarizer::initialize(const Value& target, Type type, const clang::Expr* expr) {
  using namespace clang;
  if (expr == nullptr) return;
  if (!is_aggregate(type)) return write(target, type, evaluate(expr));
  if (++visits_ > most_visits) throw TooLarge{};
  const auto* cast = dyn_cast<CastExpr>(expr);
  const auto* binary = dyn_cast<BinaryOperator>(expr);
  if (const Expr* inner = wrapped_by(*expr)) return initialize(target, type, inner);
  if (const auto* it = dyn_cast<CXXConstructExpr>(expr)) return construct(target, *it);
  if (const auto* it = dyn_cast<InitListExpr>(expr)) return initialize_list(target, type, *it);
  if (const auto* it = dyn_cast<ExprWithCleanups>(expr))
    return with_temporaries([&] { initialize(target, type, it->getSubExpr()); });
  if (expr->isGLValue()) return copy(target, evaluate(expr), type);
  if (const auto* it = dyn_cast<CallExpr>(expr)) {
    call(*it, target);
  } else if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(expr)) {
    initialize(target, type, bound->getSubExpr());
  } else if (cast != nullptr && cast->getSubExpr()->isGLValue()) {
    copy(target, evaluate(cast->getSubExpr()), type);
  } else if (cast != nullptr && is_aggregate(cast->getSubExpr()->getType()) && !is_to_base(*cast)) {
    initialize(target, type, cast->getSubExpr());
  } else if (const auto* choice = dyn_cast<AbstractConditionalOperator>(expr)) {
    evaluate_choice(*choice, &target);
  } else if (const auto* literal = dyn_cast<CompoundLiteralExpr>(expr)) {
    initialize(target, type, literal->getInitializer());
  } else if (binary != nullptr && binary->getOpcode() != BO_Cmp) {
    copy(target, evaluate_binary(*binary), type);
  } else if (const auto* member = dyn_cast<MemberExpr>(expr)) {
    copy(target, evaluate_member(*member), type);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(expr)) {
    for (const auto& [field, value] :
         llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      initialize(field_of(target, *field), field->getType(), value);
  } else if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(expr)) {
    keep(target, 8, evaluate(list->getSubExpr()));
    const auto* array = context_.getAsConstantArrayType(list->getSubExpr()->getType());
    keep(moved(target, Term::of(8)), 8, {Term::of(array->getSExtSize())});
  } else if (isa<ImplicitValueInitExpr, StringLiteral, NoInitExpr>(expr)) {
    touch("write", target, bytes_of(type));
  } else {
    unseen();
  }
}

void Summarizer::initialize_list(const Value& target, Type type, const clang::InitListExpr& list) {
  touch("write", target, bytes_of(type));
  const clang::RecordDecl* record = type->getAsRecordDecl();
  const auto* derived = type->getAsCXXRecordDecl();
  const bool is_plain = record != nullptr && !record->isUnion() &&
                        (derived == nullptr || derived->getNumBases() == 0) &&
                        llvm::none_of(record->fields(), [](auto* it) { return it->isBitField(); });
  const auto uses_own_fields = [](const clang::Expr* value) {
    const auto* it = dyn_cast<clang::CXXDefaultInitExpr>(value);
    return it != nullptr &&
           holds(it->getExpr(), [](auto& part) { return isa<clang::CXXThisExpr>(part); });
  };
  if (llvm::any_of(list.inits(), uses_own_fields)) {
    unseen();
  } else if (is_plain) {
    for (const auto& [field, value] : llvm::zip(record->fields(), list.inits()))
      initialize(field_of(target, *field), field->getType(), value);
  } else if (!list.isConstantInitializer(const_cast<clang::ASTContext&>(context_), false)) {
    const Value somewhere{Term{}, target.object};
    for (const clang::Expr* value : list.inits()) {
      is_aggregate(value->getType()) ? initialize(somewhere, value->getType(), value)
                                     : void(evaluate(value));
    }
    if (const clang::Expr* filler = list.getArrayFiller())
      repeat([&] { initialize(somewhere, filler->getType(), filler); });
  }
}

}  // namespace heddle::frontend
