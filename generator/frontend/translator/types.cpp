// Clang's types, names and constants as the IR has them.
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/constant_evaluation.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {
namespace {

const char* advice_for(clang::QualType type) {
  if (type->isRecordType()) return "pass the fields as separate scalars and arrays";
  if (type->isVectorType())
    return "it is a SIMD vector of the host's; select the plain form of the code";
  if (type->isAnyComplexType()) return "the parts of a complex number must be floats or doubles";
  if (type->isPointerType())
    return "only the caller's arrays can hold pointers; use one flat array, as in a[i * n + j]";
  if (type->isVoidType()) return "give the pointer the type of its elements";
  return "bool, integers of up to 64 bits, _Float16, float and double are supported";
}

const clang::ClassTemplateSpecializationDecl* specialization_of(clang::QualType type) {
  return llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
}

clang::QualType first_argument_of(clang::QualType type) {
  return specialization_of(type)->getTemplateArgs()[0].getAsType();
}

}  // namespace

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

bool Translator::is_struct(Type type) {
  return (plain(type)->isRecordType() && !half_of(plain(type))) || plain(type)->isAnyComplexType();
}

// An empty destructor needs no call.
bool Translator::needs_destruction(Type type) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (type.isDestructedType() == Type::DK_none || is_plain_vector(type) || is_plain_owner(type))
    return false;
  const clang::CXXDestructorDecl* destructor =
      record != nullptr ? record->getDestructor() : nullptr;
  if (destructor == nullptr || (!destructor->isDefaulted() && !destructor->hasTrivialBody()))
    return true;
  return llvm::any_of(record->bases(), [](auto& it) { return needs_destruction(it.getType()); }) ||
         llvm::any_of(record->fields(), [](auto* it) { return needs_destruction(it->getType()); });
}

std::string Translator::name_of(const clang::NamedDecl& declaration) {
  if (declaration.getIdentifier() == nullptr) return "unnamed";
  llvm::StringRef name = declaration.getName();
  if (name.starts_with("__")) name = name.ltrim('_');
  return name.empty() || llvm::isDigit(name[0]) ? "unnamed" : name.str();
}

// What a handle notes of its type while a void* points at it.
std::string Translator::note_of(Type type) {
  return type.getCanonicalType().getUnqualifiedType().getAsString();
}

std::string Translator::spelling_of(Type type, bool is_in_memory) {
  if (type->isRecordType())
    return is_in_memory ? "struct " + type->getAsRecordDecl()->getNameAsString() : "";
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
  return type->isFloat16Type() ? "_Float16" : type->isBFloat16Type() ? "__bf16" : "";
}

// The value of a constant scalar, if this file settles it.
const clang::APValue* Translator::known_value(const clang::VarDecl& variable) {
  const Type type = variable.getType();
  if (isa<clang::ParmVarDecl>(variable) || !type.isConstQualified() || type.isVolatileQualified() ||
      variable.isWeak() || !(type->isRealType() || type->isEnumeralType())) {
    return nullptr;
  }
  const clang::VarDecl* definition = nullptr;
  const clang::Expr* initializer = variable.getAnyInitializer(definition);
  if (initializer == nullptr || initializer->isValueDependent()) return nullptr;
  if (!is_constant_initialized(*definition) && !definition->hasGlobalStorage() &&
      asks_compiler(*initializer, definition->getASTContext()))
    return nullptr;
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
  return is_struct(type) ? context_.getTypeAlignInChars(type).getQuantity() : bytes_of(type);
}

ir::Scalar Translator::scalar_of(Type type, Where where) const {
  if (type.isVolatileQualified()) {
    refuse("volatile-access", where, "a volatile object cannot be accessed from the device",
           "copy its values to an ordinary array first");
  }
  std::optional<ir::Scalar> scalar;
  if (type->isBooleanType()) {
    scalar = ir::Scalar::Bool;
  } else if (type->isSpecificBuiltinType(clang::BuiltinType::Float) || half_of(type)) {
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
  return half_of(type).value_or(scalar);
}

// An array has the type of the flat pointer that it decays to.
ir::Type Translator::type_of(Type type, Where where) const {
  type = plain(type);
  if (!type->isPointerType() && !type->isArrayType()) return {scalar_of(type, where)};
  if (type.isVolatileQualified()) scalar_of(type, where);
  const Type element = element_of(type);
  if (element->isPointerType()) {
    refuse("unsupported-type", where,
           fmt::format("'{}' leads to an array of pointers that is not the caller's",
                       type.getAsString(context_.getPrintingPolicy())),
           advice_for(element));
  }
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
  const auto like_whole = [&](Type it) { return type.isConstQualified() ? it.withConst() : it; };
  if (const auto* complex = type->getAs<clang::ComplexType>()) {
    const Type half = like_whole(complex->getElementType());
    if (!half->isRealFloatingType() || half_of(half) || bytes_of(half) > 8) scalar_of(type, where);
    return {{"real", half}, {"imag", half, bytes_of(half)}};
  }
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (record != nullptr) record = record->getDefinition();
  const auto* with_bases = llvm::dyn_cast_or_null<clang::CXXRecordDecl>(record);
  if (record == nullptr || (with_bases != nullptr && with_bases->getNumVBases() != 0)) {
    refuse("unsupported-type", where,
           fmt::format("'{}' is incomplete or has a virtual base",
                       type.getAsString(context_.getPrintingPolicy())));
  }
  const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(record);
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
    const bool is_wrapped = library_kind(type) == Library::Array ||
                            (record->isInStdNamespace() && field->getType()->isAnyComplexType());
    const bool is_named = !field->getName().empty() && !is_wrapped;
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
  if (is_union(element)) {
    visitor(union_cell(element, where), bytes_of(type) / unit_of(type));
    return;
  }
  for (const Part& it : parts_of(element, where)) {
    visit_scalars(it.type, where,
                  [&](Type scalar, int64_t each) { visitor(scalar, each * count); });
  }
}

}  // namespace heddle::frontend
