// Types, and the declaration and initialization of local variables.
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "generator/frontend/operations.h"
#include "generator/frontend/translator.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle::frontend {
namespace {

using llvm::dyn_cast;
using llvm::isa;

constexpr int64_t most_local_array_bytes = 32768;
constexpr int64_t most_elements_set_singly = 16;

std::optional<ir::Scalar> integer_scalar(uint64_t bits, bool is_signed) {
  switch (bits) {
    case 8: return is_signed ? ir::Scalar::I8 : ir::Scalar::U8;
    case 16: return is_signed ? ir::Scalar::I16 : ir::Scalar::U16;
    case 32: return is_signed ? ir::Scalar::I32 : ir::Scalar::U32;
    case 64: return is_signed ? ir::Scalar::I64 : ir::Scalar::U64;
    default: return std::nullopt;
  }
}

const char* advice_for(clang::QualType type) {
  if (type->isRecordType()) return "pass the fields as separate scalars and arrays";
  if (type->isPointerType()) return "use one flat array, as in a[i * n + j]";
  if (type->isVoidType()) return "give the pointer the type of its elements";
  return "bool, integers of up to 64 bits, _Float16, float and double are supported";
}

const clang::ClassTemplateSpecializationDecl* specialization_of(clang::QualType type) {
  return llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
}

clang::QualType first_argument_of(clang::QualType type) {
  return specialization_of(type)->getTemplateArgs()[0].getAsType();
}

// C takes an extent such as a `const int` for a variable one, though its value is known.
clang::QualType with_known_extents(clang::QualType type, const clang::ASTContext& context) {
  const clang::ArrayType* array = context.getAsArrayType(type);
  if (array == nullptr || !type->isVariablyModifiedType()) return type;
  clang::Expr::EvalResult extent;
  if (const auto* fixed = dyn_cast<clang::ConstantArrayType>(array)) {
    extent.Val = clang::APValue(llvm::APSInt(fixed->getSize()));
  } else if (const auto* variable = dyn_cast<clang::VariableArrayType>(array);
             variable == nullptr || !variable->getSizeExpr()->EvaluateAsInt(extent, context)) {
    return type;
  }
  const clang::QualType element = with_known_extents(array->getElementType(), context);
  if (element->isVariablyModifiedType() || extent.Val.getInt().isNegative()) return type;
  return context.getConstantArrayType(element, extent.Val.getInt(), nullptr,
                                      clang::ArraySizeModifier::Normal, 0);
}

bool is_whole(const clang::Expr& initializer) {
  const auto* list = dyn_cast<clang::InitListExpr>(&initializer);
  if (list == nullptr) return !isa<clang::ImplicitValueInitExpr>(initializer);
  return !list->hasArrayFiller() &&
         std::ranges::all_of(list->inits(), [](const clang::Expr* e) { return is_whole(*e); });
}

}  // namespace

void Translator::refuse(std::string_view code, Where where, std::string message,
                        std::string advice) const {
  Diagnostic diagnostic{Severity::Error,
                        where.isValid() ? locate_(where) : builder_.location(),
                        std::move(message),
                        {open_calls_.rbegin(), open_calls_.rend()},
                        std::string(code)};
  if (!advice.empty()) diagnostic.notes.push_back({{}, std::move(advice)});
  throw Refusal{std::move(diagnostic)};
}

Translator::Library Translator::library_kind(Type type) {
  const clang::ClassTemplateSpecializationDecl* record = specialization_of(type);
  if (record == nullptr) return Library::None;
  const llvm::StringRef name = record->getName();
  if (name == "__normal_iterator" && first_argument_of(type)->isPointerType()) {
    return Library::Iterator;
  }
  if (!record->isInStdNamespace()) return Library::None;
  if (name == "array") return Library::Array;
  if (name == "vector") return Library::Vector;
  return name == "span" || name == "initializer_list" ? Library::Span : Library::None;
}

// The type of what a reference names, and the pointer that an iterator wraps.
Translator::Type Translator::plain(Type type) {
  type = type.getNonReferenceType();
  return library_kind(type) == Library::Iterator ? first_argument_of(type) : type;
}

bool Translator::is_struct(Type type) { return plain(type)->isRecordType(); }

std::string Translator::name_of(const clang::NamedDecl& declaration) {
  if (declaration.getIdentifier() == nullptr) return "unnamed";
  llvm::StringRef name = declaration.getName();
  if (name.starts_with("__")) name = name.ltrim('_');
  return name.empty() || llvm::isDigit(name[0]) ? "unnamed" : name.str();
}

std::string Translator::spelling_of(Type type) {
  for (const auto* alias = type->getAs<clang::TypedefType>(); alias != nullptr;
       alias = alias->desugar()->getAs<clang::TypedefType>()) {
    const llvm::StringRef name = alias->getDecl()->getName();
    const bool is_size = name == "size_t" && type->isSpecificBuiltinType(clang::BuiltinType::ULong);
    const bool is_distance =
        name == "ptrdiff_t" && type->isSpecificBuiltinType(clang::BuiltinType::Long);
    if (is_size || is_distance) return name.str();
  }
  if (type->isSpecificBuiltinType(clang::BuiltinType::Char_S)) return "char";
  if (type->isSpecificBuiltinType(clang::BuiltinType::LongLong)) return "long long";
  if (type->isSpecificBuiltinType(clang::BuiltinType::ULongLong)) return "unsigned long long";
  return type->isFloat16Type() ? "_Float16" : "";
}

// The value of a constant scalar, if this file settles it.
const clang::APValue* Translator::known_value(const clang::VarDecl& variable) {
  const Type type = variable.getType();
  if (isa<clang::ParmVarDecl>(variable) || !type.isConstQualified() || type.isVolatileQualified() ||
      variable.isWeak() || !(type->isArithmeticType() || type->isEnumeralType())) {
    return nullptr;
  }
  const clang::VarDecl* definition = nullptr;
  const clang::Expr* initializer = variable.getAnyInitializer(definition);
  if (initializer == nullptr || initializer->isValueDependent()) return nullptr;
  return definition->evaluateValue();
}

// What an array, or the target of a pointer, is made of.
Translator::Type Translator::element_of(Type type) const {
  if (type->isPointerType()) type = type->getPointeeType();
  while (const clang::ArrayType* array = context_.getAsArrayType(type)) {
    type = array->getElementType();
  }
  return type;
}

int64_t Translator::bytes_of(Type type) const {
  return context_.getTypeSizeInChars(type).getQuantity();
}

// The bytes that one step of the subscript stands for, in a Place of this type.
int64_t Translator::unit_of(Type type) const {
  type = context_.getBaseElementType(type).getCanonicalType();
  return type->isRecordType() ? context_.getTypeAlignInChars(type).getQuantity() : bytes_of(type);
}

ir::Scalar Translator::scalar_of(Type type, Where where) const {
  if (type.isVolatileQualified()) {
    refuse("volatile-access", where, "a volatile object cannot be accessed from the device",
           "copy its values to an ordinary array first");
  }
  std::optional<ir::Scalar> scalar;
  if (type->isBooleanType()) {
    scalar = ir::Scalar::Bool;
  } else if (type->isSpecificBuiltinType(clang::BuiltinType::Float) || type->isFloat16Type()) {
    scalar = ir::Scalar::F32;
  } else if (type->isSpecificBuiltinType(clang::BuiltinType::Double)) {
    scalar = ir::Scalar::F64;
  } else if (type->isIntegralOrEnumerationType() && !type->isBitIntType()) {
    scalar = integer_scalar(context_.getTypeSize(type), type->isSignedIntegerOrEnumerationType());
  }
  if (!scalar) {
    refuse(
        "unsupported-type", where,
        fmt::format("type '{}' is not supported", type.getAsString(context_.getPrintingPolicy())),
        advice_for(type));
  }
  return *scalar;
}

// A scalar as it lies in memory.
ir::Scalar Translator::cell_of(Type type, Where where) const {
  const ir::Scalar scalar = scalar_of(type, where);
  if (context_.getTypeAlign(type) < context_.getTypeSize(type)) {
    refuse("unsupported-type", where, "the device needs each element to be aligned to its size");
  }
  return type->isFloat16Type() ? ir::Scalar::U16 : scalar;
}

// An array has the type of the flat pointer that it decays to.
ir::Type Translator::type_of(Type type, Where where) const {
  type = plain(type);
  if (!type->isPointerType() && !type->isArrayType()) return {scalar_of(type, where)};
  if (type.isVolatileQualified()) scalar_of(type, where);
  const Type element = element_of(type);
  return ir::pointer_to(cell_of(element, where), element.isConstQualified());
}

std::vector<Part> Translator::parts_of(Type type, Where where) const {
  if (type.isVolatileQualified()) scalar_of(type, where);
  if (const Library kind = library_kind(type); kind == Library::Vector || kind == Library::Span) {
    Type element = first_argument_of(type);
    if (kind == Library::Vector && element->isBooleanType()) {
      refuse("unsupported-type", where, "std::vector<bool> packs its elements into bits",
             "use std::vector<char>");
    }
    const bool is_constant = kind == Library::Vector ? type.isConstQualified()
                                                     : specialization_of(type)->getName() != "span";
    if (is_constant) element.addConst();
    return {{"data", context_.getPointerType(element)}, {"size", context_.getSizeType()}};
  }
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (record != nullptr) record = record->getDefinition();
  const auto* with_bases = llvm::dyn_cast_or_null<clang::CXXRecordDecl>(record);
  if (record == nullptr || record->isUnion() ||
      (with_bases != nullptr && with_bases->getNumVBases() != 0)) {
    refuse("unsupported-type", where,
           fmt::format("'{}' is a union, is incomplete or has a virtual base",
                       type.getAsString(context_.getPrintingPolicy())));
  }
  const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(record);
  const auto like_whole = [&](Type it) { return type.isConstQualified() ? it.withConst() : it; };
  std::vector<Part> parts;
  if (with_bases != nullptr) {
    for (const clang::CXXBaseSpecifier& base : with_bases->bases()) {
      const clang::CXXRecordDecl* it = base.getType()->getAsCXXRecordDecl();
      parts.push_back(
          {"", like_whole(base.getType()), layout.getBaseClassOffset(it).getQuantity(), it});
    }
  }
  for (const clang::FieldDecl* field : record->fields()) {
    if (field->isUnnamedBitField()) continue;
    const bool is_named = !field->getName().empty() && library_kind(type) != Library::Array;
    const bool is_own = field->isMutable() || field->getType()->isReferenceType();
    parts.push_back({is_named ? field->getName().str() : "",
                     is_own ? field->getType() : like_whole(field->getType()),
                     static_cast<int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8),
                     field});
  }
  return parts;
}

// Names each scalar field or array that a value of `type` holds, with its number of cells.
void Translator::visit_scalars(Type type, Where where,
                               const std::function<void(Type, int64_t)>& visitor) const {
  const Type element = context_.getBaseElementType(type);
  if (element->isIncompleteType()) scalar_of(element, where);
  const int64_t count = bytes_of(type) / std::max<int64_t>(bytes_of(element), 1);
  if (!is_struct(element)) {
    visitor(element, count);
    return;
  }
  for (const Part& it : parts_of(element, where)) {
    visit_scalars(it.type, where,
                  [&](Type scalar, int64_t each) { visitor(scalar, each * count); });
  }
}

// C fixes an extent when control reaches the declarator, whatever later happens to its variables.
void Translator::fix_extents(Type type) {
  while (type->isVariablyModifiedType() && (type->isPointerType() || type->isArrayType())) {
    if (type->isPointerType()) {
      type = type->getPointeeType();
      continue;
    }
    const clang::ArrayType* array = context_.getAsArrayType(type);
    type = array->getElementType();
    const auto* variable = dyn_cast<clang::VariableArrayType>(array);
    const clang::Expr* size = variable != nullptr ? variable->getSizeExpr() : nullptr;
    if (size == nullptr || scope_.extents.contains(size)) continue;
    const ir::Expr extent = convert(ir::index_type, value(size));
    extent_copies_.push_back(builder_.fresh("extent", ir::index_type));
    builder_.add(ir::Declare{extent_copies_.back(), extent});
    scope_.extents[size] = extent_copies_.back();
  }
}

void Translator::fix_parameter_extents(const clang::FunctionDecl& function) {
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    for (clang::QualType type = parameter->getOriginalType();
         type->isPointerType() || type->isArrayType();
         type = type->isPointerType() ? type->getPointeeType()
                                      : context_.getAsArrayType(type)->getElementType()) {
      const clang::VariableArrayType* array = context_.getAsVariableArrayType(type);
      const clang::Expr* size = array != nullptr ? array->getSizeExpr() : nullptr;
      if (size != nullptr && size->HasSideEffects(context_)) {
        refuse("unsupported-construct", size->getExprLoc(),
               "the extent of an array parameter may have side effects",
               "pass the extent as a parameter of its own");
      }
    }
    fix_extents(parameter->getType());
  }
}

// Spells out each extent whose variables never change.
ir::Block Translator::without_needless_extents(ir::Block body) const {
  const ir::VarSet assigned = ir::assigned_vars(body);
  for (const ir::Var& copy : extent_copies_) {
    ir::Substitution extent;
    body = ir::rewrite_stmts(body, [&](const ir::Stmt& stmt) -> ir::Block {
      const auto* declare = stmt.as<ir::Declare>();
      if (declare == nullptr || declare->var != copy || ir::uses_any(declare->value, assigned) ||
          ir::contains_expr<ir::Load>(declare->value)) {
        return {stmt};
      }
      extent[copy.name] = declare->value;
      return {};
    });
    body = ir::substitute(body, extent);
  }
  return body;
}

ir::Expr Translator::in_cells(ir::Expr count, Type element, Where where) const {
  while (const clang::ArrayType* array = context_.getAsArrayType(element)) {
    const auto* variable = dyn_cast<clang::VariableArrayType>(array);
    if (const auto* fixed = dyn_cast<clang::ConstantArrayType>(array)) {
      count = count * fixed->getSExtSize();
    } else if (variable != nullptr && scope_.extents.contains(variable->getSizeExpr())) {
      count = count * scope_.extents.at(variable->getSizeExpr());
    } else {
      refuse("unsupported-type", where, "the length of this array's rows is not known here");
    }
    element = array->getElementType();
  }
  if (!is_struct(element)) return count;
  parts_of(element, where);
  return scaled(count, bytes_of(element) / unit_of(element));
}

void Translator::declare(const clang::Decl& declaration) {
  if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration)) {
    fix_extents(alias->getUnderlyingType());
  }
  const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
  if (variable == nullptr || variable->hasExternalStorage()) return;
  // Steps and extents are worth knowing as numbers. Other constants keep their names.
  const bool is_folded = variable->isStaticLocal() ||
                         (variable->getType()->isIntegerType() && variable->hasInit() &&
                          !variable->hasAttrs() && !variable->getInit()->HasSideEffects(context_));
  if (is_folded && known_value(*variable) != nullptr) return;
  const Where where = variable->getLocation();
  const Type type = variable->getType();
  const std::string name = name_of(*variable);
  const clang::Expr* initializer = variable->getInit();
  builder_.move_to(locate_(where));
  if (variable->isStaticLocal() &&
      (!variable->getType().isConstantStorage(context_, /*ExcludeCtor=*/true,
                                              /*ExcludeDtor=*/false) ||
       initializer == nullptr || type->isReferenceType() ||
       !initializer->isConstantInitializer(context_, /*ForRef=*/false))) {
    refuse("static-local", where,
           fmt::format("static variable '{}' keeps its value between calls", name),
           "keep it in the caller, and pass a pointer to it");
  }
  if (variable->hasAttr<clang::CleanupAttr>()) {
    refuse("unsupported-construct", where, "'cleanup' is not supported");
  }
  if (type->isReferenceType()) {
    scope_.variables[variable] = pinned(place(initializer), name);
  } else if (type->isArrayType() || is_struct(type)) {
    const Place local = scope_.variables[variable] =
        new_local(name, with_known_extents(type, context_), where);
    fix_extents(type);
    if (initializer != nullptr) initialize(local, initializer);
  } else {
    // What an initializer calls explains more than the type that it returns.
    fix_extents(type);
    if (!plain(type)->isPointerType()) type_of(type, where);
    define(*variable, initializer != nullptr ? value(initializer) : ir::Expr());
  }
  if (const auto* decomposition = dyn_cast<clang::DecompositionDecl>(variable)) {
    for (const clang::BindingDecl* binding : decomposition->bindings()) {
      if (binding->getHoldingVar() != nullptr) declare(*binding->getHoldingVar());
      scope_.variables[binding] = place(binding->getBinding());
    }
  }
}

void Translator::define(const clang::VarDecl& variable, const ir::Expr& value) {
  scope_.variables[&variable] = new_scalar(name_of(variable), plain(variable.getType()), value,
                                           variable.getLocation(), &variable);
}

Place Translator::new_object(Object object, Type type, Where where) {
  const int index = static_cast<int>(objects_.size());
  objects_.push_back(std::move(object));
  return {{fmt::format("object.#{}", index), {ir::Scalar::Void, ir::Form::Record, index}},
          {},
          type,
          where};
}

// A scalar or a pointer. Without a value it starts undefined.
Place Translator::new_scalar(const std::string& name, Type type, const ir::Expr& value, Where where,
                             const clang::VarDecl* variable) {
  if (type.isVolatileQualified()) scalar_of(type, where);
  if (type->isPointerType()) {
    const bool needs_cursor = facts_.compares_pointers || is_struct(element_of(type));
    const auto* address = value.as<ir::Address>();
    const bool is_local = address != nullptr && !address->array.type.is_pointer();
    if (value && !facts_.moved.contains(variable) &&
        (needs_cursor || is_local || points_to_object(value) || type->isVoidPointerType())) {
      return new_object(Fixed{builder_.snapshot(value, name), variable}, type, where);
    }
    if (needs_cursor) {
      const ir::Var position = builder_.fresh(name, ir::index_type);
      builder_.add(ir::Declare{position, {}});
      Place cursor = new_object(Cursor{position}, type, where);
      if (value) write(cursor, value);
      return cursor;
    }
  }
  ir::Type held = type_of(type, where);
  if (held.is_pointer() && value) held.read_only |= value.type().read_only;
  const ir::Var var = builder_.fresh(name, held);
  builder_.add(ir::Declare{var, value ? storable(held, rounded(type, value), where) : value});
  return {var, {}, type, where};
}

Place Translator::new_local(const std::string& name, Type type, Where where) {
  type = plain(type);
  if (type.isDestructedType() != Type::DK_none) {
    refuse("unsupported-type", where,
           fmt::format("an object of type '{}' has a destructor to run",
                       type.getAsString(context_.getPrintingPolicy())),
           "create it in the caller, and pass it by reference");
  }
  if (type->isArrayType()) return new_array(name, type, where);
  if (!is_struct(type)) return new_scalar(name, type, {}, where);
  Fields fields;
  for (const Part& it : parts_of(type, where)) {
    std::optional<Place>& held = fields.parts.emplace_back();
    const auto* field = llvm::dyn_cast_or_null<clang::FieldDecl>(it.declaration);
    if (it.type->isReferenceType() || (field != nullptr && field->isBitField())) continue;
    try {
      held = new_local(it.name.empty() ? name : name + "_" + it.name, it.type, where);
    } catch (const Refusal&) {
      continue;  // The part is refused only if it is used.
    }
  }
  return new_object(std::move(fields), type, where);
}

Place Translator::new_array(const std::string& name, Type type, Where where) {
  if (type->isVariablyModifiedType()) {
    refuse("local-array", where, "a local array must have a constant size",
           "pass it in as a parameter");
  }
  const int64_t bytes = bytes_of(type);
  if (bytes == 0 || bytes > most_local_array_bytes) {
    refuse("local-array", where,
           fmt::format("a local array must take from 1 to {} bytes, and '{}' takes {}",
                       most_local_array_bytes, name, bytes),
           "pass it in as a parameter");
  }
  Records records{name};
  visit_scalars(type, where, [&](Type scalar, int64_t /*count*/) {
    const ir::Type cells = ir::array_of(cell_of(scalar, where), 1);
    if (records.views.contains(cells.scalar)) return;
    const ir::Var& view = records.views[cells.scalar] = builder_.fresh(name, cells);
    builder_.add(ir::Allocate{view, {ir::constant(ir::int_type, bytes / cells.element_bytes())}});
  });
  const ir::Var array = is_struct(element_of(type)) ? new_object(records, type, where).var
                                                    : records.views.begin()->second;
  return {array, ir::constant(ir::index_type, 0), type, where};
}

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
  } else if (list != nullptr && (list->isTransparent() || list->isStringLiteralInit())) {
    initialize(target, list->getInit(0));
  } else if (list != nullptr && target.type->isArrayType()) {
    initialize_array(target, *list, is_zeroed);
  } else if (list != nullptr) {
    for (unsigned i = 0; i < list->getNumInits(); ++i) initialize_part(target, i, list->getInit(i));
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(expr)) {
    size_t index = 0;
    for (const clang::Expr* it : lambda->capture_inits()) initialize_part(target, index++, it);
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(expr)) {
    construct(target, *construction);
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
    initialize(part(whole, index), initializer);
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

void Translator::zero(const Place& target) {
  if (const clang::ConstantArrayType* array = context_.getAsConstantArrayType(target.type)) {
    const Type cell = element_of(target.type);
    const int64_t cells = array->getSExtSize() * bytes_of(array->getElementType()) /
                          std::max<int64_t>(bytes_of(cell), 1);
    Place flat = target;
    flat.type = context_.getConstantArrayType(cell, llvm::APInt(64, cells), nullptr,
                                              clang::ArraySizeModifier::Normal, 0);
    for_each_element(flat, 0, [&](const ir::Expr& index) { zero(element(flat, index)); });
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
