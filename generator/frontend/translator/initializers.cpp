// Building a value in a place: initializers, constructors, zeros and copies.
#include <clang/AST/ExprCXX.h>

#include <algorithm>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {
namespace {

constexpr int64_t most_elements_set_singly = 16;

bool is_whole(const clang::Expr& initializer) {
  const auto* list = dyn_cast<clang::InitListExpr>(&initializer);
  if (list == nullptr) return !isa<clang::ImplicitValueInitExpr>(initializer);
  return !list->hasArrayFiller() &&
         std::ranges::all_of(list->inits(), [](const clang::Expr* e) { return is_whole(*e); });
}

}  // namespace

// Builds the value of `initializer` in `target`, which it does not read.
void Translator::initialize(const Place& target, const clang::Expr* initializer, bool is_zeroed) {
  const clang::Expr* expr = unwrapped(initializer);
  const auto* list = dyn_cast<clang::InitListExpr>(expr);
  const auto* cast = dyn_cast<clang::CastExpr>(expr);
  const auto* two = dyn_cast<clang::BinaryOperator>(expr);
  if (isa<clang::ImplicitValueInitExpr>(expr)) {
    if (!is_zeroed) zero(target);
  } else if (!target.type->isArrayType() && !is_struct(target.type)) {
    write(target, value(expr));
  } else if (target.type->isAnyComplexType() && expr->isPRValue() &&
             isa<clang::BinaryOperator, clang::UnaryOperator, clang::ImaginaryLiteral,
                 clang::InitListExpr, clang::CXXScalarValueInitExpr, clang::CastExpr>(expr) &&
             (cast == nullptr || cast->getCastKind() != clang::CK_LValueToRValueBitCast)) {
    write_complex(target, complex_value(expr));
  } else if (clang::Expr::EvalResult result; isa<clang::UserDefinedLiteral>(expr) &&
                                             expr->EvaluateAsRValue(result, context_) &&
                                             !result.HasSideEffects) {
    write_constant(target, result.Val);  // Its operator takes a long double.
  } else if (list != nullptr && (list->isTransparent() || list->isStringLiteralInit())) {
    initialize(target, list->getInit(0));
  } else if (list != nullptr && target.type->isArrayType()) {
    initialize_array(target, *list, is_zeroed);
  } else if (list != nullptr && target.type->isUnionType()) {
    zero(target);
    if (list->getNumInits() != 0)
      initialize_part(target, index_of_part(target, *list->getInitializedFieldInUnion()),
                      list->getInit(0));
  } else if (list != nullptr) {
    for (unsigned i = 0; i < list->getNumInits(); ++i) initialize_part(target, i, list->getInit(i));
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(expr)) {
    size_t index = 0;
    for (const clang::Expr* it : lambda->capture_inits()) initialize_part(target, index++, it);
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(expr)) {
    construct(target, *construction);
  } else if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(expr)) {
    inherit_constructor(target, *inherited);
  } else if (const auto* elements = dyn_cast<clang::CXXStdInitializerListExpr>(expr)) {
    const Place array = place(elements->getSubExpr());
    make_span(target, address_of(array), length_of(array));
  } else if (const auto* each = dyn_cast<clang::ArrayInitLoopExpr>(expr);
             each != nullptr && target.type.isTriviallyCopyableType(context_)) {
    copy(target, place(each->getCommonExpr()->getSourceExpr()));
  } else if (const auto* three = dyn_cast<clang::ConditionalOperator>(expr)) {
    const ir::Expr test = condition(three->getCond());
    builder_.add(ir::IfThenElse{test, builder_.nested([&] { initialize(target, three->getLHS()); }),
                                builder_.nested([&] { initialize(target, three->getRHS()); })});
  } else if (cast != nullptr &&
             llvm::is_contained({clang::CK_NoOp, clang::CK_LValueToRValue,
                                 clang::CK_ConstructorConversion, clang::CK_UserDefinedConversion},
                                cast->getCastKind())) {
    initialize(target, cast->getSubExpr());
  } else if (two != nullptr && two->isAssignmentOp() && target.type->isAnyComplexType()) {
    copy(target, assign_complex(*two));
  } else if (two != nullptr && two->isCommaOp()) {
    discard(two->getLHS());
    initialize(target, two->getRHS());
  } else if (two != nullptr && two->getOpcode() == clang::BO_Assign) {
    copy(target, assign_struct(two->getLHS(), two->getRHS()));
  } else if (expr->isGLValue() || isa<clang::MemberExpr, clang::CompoundLiteralExpr>(expr)) {
    copy(target, place(expr));
  } else if (const auto* called = dyn_cast<clang::CallExpr>(expr)) {
    call(*called, {.object = target});
  } else {
    refuse_expression(*expr);
  }
}

void Translator::initialize_array(const Place& target, const clang::InitListExpr& list,
                                  bool is_zeroed) {
  if (!is_zeroed && !is_whole(list) && !is_struct(element_of(target.type))) {
    zero(target);
    is_zeroed = true;
  }
  for (unsigned i = 0; i < list.getNumInits(); ++i) {
    const clang::Expr* item = list.getInit(i);
    if (i > 0 && item == list.getInit(i - 1) && item->HasSideEffects(context_)) {
      refuse("unsupported-construct", item->getExprLoc(),
             "the initializer of a range of cells may have side effects");
    }
    initialize(element(target, ir::constant(ir::index_type, i)), item, is_zeroed);
  }
  if (is_zeroed || !list.hasArrayFiller()) return;
  for_each_element(target, list.getNumInits(), [&](const ir::Expr& index) {
    initialize(element(target, index), list.getArrayFiller());
  });
}

void Translator::initialize_part(const Place& whole, size_t index, const clang::Expr* initializer) {
  if (initializer == nullptr) {
    refuse("local-array", whole.where, "a lambda cannot capture a variable-length array");
  }
  const ir::Expr self = scope_.self;
  if (isa<clang::CXXDefaultInitExpr>(initializer)) scope_.self = address_of(whole);
  const Fields* fields = object<Fields>(whole.var);
  if (parts_of(whole.type, whole.where).at(index).type->isReferenceType()) {
    bind_part(whole, index, pinned(place(initializer), "referent"));
  } else if (fields == nullptr || fields->parts[index] || initializer->HasSideEffects(context_)) {
    const clang::Decl* declaration = parts_of(whole.type, whole.where)[index].declaration;
    initialize(member(whole, *declaration), initializer);
  }
  scope_.self = self;
}

void Translator::bind_part(const Place& whole, size_t index, const Place& referent) {
  auto* fields = object<Fields>(whole.var);
  if (fields == nullptr || fields->parts[index]) {
    refuse("pointer-use", whole.where, "what this member refers to is decided at run time");
  }
  fields->parts[index] = referent;
}

void Translator::construct(const Place& target, const clang::CXXConstructExpr& construction) {
  const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
  if (constructor.isTrivial() && constructor.isCopyOrMoveConstructor()) {
    initialize(target, construction.getArg(0));
    return;
  }
  const llvm::SaveAndRestore mode(is_constant_evaluated_,
                                  is_constant_evaluated_ || constructor.isImmediateFunction());
  if (construction.requiresZeroInitialization()) zero(target);
  if (constructor.isTrivial()) return;
  if (target.type->isArrayType()) {
    for_each_element(target, 0,
                     [&](const ir::Expr& i) { construct(element(target, i), construction); });
  } else if (is_plain_vector(target.type)) {
    construct_vector(target, construction);
  } else if (library_kind(target.type) == Library::Span) {
    construct_span(target, construction);
  } else {
    if (is_plain_owner(target.type) && construction.getNumArgs() != 0 &&
        construction.getArg(0)->getType()->isPointerType()) {
      owned_ = construction.getArg(0)->IgnoreParenImpCasts();
      if (!isa<clang::CXXNewExpr>(owned_)) refuse_expression(construction);
    }
    inline_call(construction, constructor, nullptr,
                {construction.getArgs(), construction.getNumArgs()}, {.object = target});
  }
}

void Translator::run_initializers(const clang::CXXConstructorDecl& constructor,
                                  const Place& target) {
  scope_.self = address_of(target);
  for (const clang::CXXCtorInitializer* it : constructor.inits()) {
    if (it->isDelegatingInitializer()) {
      initialize(target, it->getInit());
      continue;
    }
    const clang::Decl* declaration = it->getAnyMember();
    if (it->isBaseInitializer()) declaration = it->getBaseClass()->getAsCXXRecordDecl();
    initialize_part(target, index_of_part(target, *declaration), it->getInit());
  }
}

void Translator::write_constant(const Place& target, const clang::APValue& constant) {
  if (constant.isComplexFloat()) {
    write_constant(part(target, 0), clang::APValue(constant.getComplexFloatReal()));
    write_constant(part(target, 1), clang::APValue(constant.getComplexFloatImag()));
  } else if (constant.isStruct() && library_kind(target.type) == Library::None) {
    const unsigned bases = constant.getStructNumBases();
    for (const auto& [index, it] : llvm::enumerate(parts_of(target.type, target.where))) {
      write_constant(part(target, index),
                     index < bases ? constant.getStructBase(index)
                                   : constant.getStructField(
                                         cast<clang::FieldDecl>(it.declaration)->getFieldIndex()));
    }
  } else {
    write(target, folded(constant, target.type, target.where));
  }
}

void Translator::zero(const Place& target) {
  if (const clang::ConstantArrayType* array = context_.getAsConstantArrayType(target.type)) {
    const Type cell = element_of(target.type);
    const int64_t cells = array->getSExtSize() * bytes_of(array->getElementType()) /
                          std::max<int64_t>(bytes_of(cell), 1);
    Place flat = target;
    flat.type = context_.getConstantArrayType(cell, llvm::APInt(64, cells), nullptr,
                                              clang::ArraySizeModifier::Normal, 0);
    for_each_element(flat, 0, [&](const ir::Expr& index) { zero(element(flat, index)); });
  } else if (is_union(target.type)) {
    zero(cells_of_union(target));
  } else if (is_struct(target.type)) {
    const Fields* fields = object<Fields>(target.var);
    const size_t count = parts_of(target.type, target.where).size();
    for (size_t i = 0; i < count; ++i) {
      if (fields == nullptr || fields->parts[i]) zero(part(target, i));
    }
  } else {
    write(target, ir::constant(target.type->isPointerType() ? ir::pointer_to(ir::Scalar::Void)
                                                            : type_of(target.type, target.where),
                               0));
  }
}

void Translator::copy(const Place& to, const Place& from) {
  if (!to.type->isArrayType() && !is_struct(to.type)) {
    write(to, read(from));
    return;
  }
  if (is_union(to.type)) {
    copy(cells_of_union(to), cells_of_union(from));
    return;
  }
  // The first write could change what a subscript reads.
  const Place source = pinned(from, "source");
  const Place target = pinned(to, "target");
  if (target.type->isArrayType()) {
    for_each_element(target, 0, [&](const ir::Expr& index) {
      copy(element(target, index), element(source, index));
    });
    return;
  }
  const Fields* fields = object<Fields>(target.var);
  const std::vector<Part> parts = parts_of(target.type, target.where);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].type->isReferenceType()) {
      bind_part(target, i, part(source, i));
    } else if (fields == nullptr || fields->parts[i]) {
      copy(part(target, i), part(source, i));
    }
  }
}

void Translator::for_each_element(const Place& array, int64_t first,
                                  const std::function<void(const ir::Expr&)>& build) {
  const clang::ConstantArrayType* type = context_.getAsConstantArrayType(array.type);
  if (type == nullptr) refuse("local-array", array.where, "this array must have a constant size");
  const int64_t end = type->getSExtSize();
  if (end - first <= most_elements_set_singly) {
    for (int64_t i = first; i < end; ++i) build(ir::constant(ir::index_type, i));
    return;
  }
  counted_loop(ir::constant(ir::index_type, end - first), [&](const ir::Expr& index) {
    build(combine_offsets(ir::BinaryOp::Add, index, ir::constant(ir::index_type, first)));
  });
}

}  // namespace heddle::frontend
