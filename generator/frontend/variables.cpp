// Types, the launcher's parameters, and local and global variables.
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <fmt/core.h>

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
constexpr int64_t most_cells_zeroed_singly = 16;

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
  if (type->isReferenceType()) return "use a value or a pointer";
  if (type->isVoidType()) return "give the pointer the type of its elements";
  return "bool, integers of up to 64 bits, float and double are supported";
}

clang::QualType element_of(const clang::ASTContext& context, clang::QualType type) {
  if (type->isPointerType()) type = type->getPointeeType();
  while (const clang::ArrayType* array = context.getAsArrayType(type)) {
    type = array->getElementType();
  }
  return type;
}

std::string spelling_of(clang::QualType type) {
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
  return {};
}

std::string name_of(const clang::VarDecl& variable) {
  return variable.getName().empty() ? "unnamed" : variable.getName().str();
}

bool is_global(const clang::VarDecl& variable) {
  return variable.hasGlobalStorage() && !variable.isStaticLocal();
}

// The value of a constant scalar that outlives the call, if this file settles it.
const clang::APValue* known_value(const clang::VarDecl& variable) {
  const clang::QualType type = variable.getType();
  if (!variable.hasGlobalStorage() || !type.isConstQualified() || type.isVolatileQualified() ||
      variable.isWeak() || !(type->isArithmeticType() || type->isEnumeralType())) {
    return nullptr;
  }
  const clang::VarDecl* definition = nullptr;
  const clang::Expr* initializer = variable.getAnyInitializer(definition);
  return initializer == nullptr ? nullptr : definition->evaluateValue();
}

bool is_whole(const clang::Expr& initializer) {
  const auto* list = dyn_cast<clang::InitListExpr>(&initializer);
  if (list == nullptr) return !isa<clang::ImplicitValueInitExpr>(initializer);
  return !list->hasArrayFiller() &&
         std::ranges::all_of(list->inits(), [](const clang::Expr* e) { return is_whole(*e); });
}

}  // namespace

TranslatedFunction Translator::translate(const clang::FunctionDecl& function) && {
  check_translatable(function);
  const Where where = function.getLocation();
  TranslatedFunction translated{
      .function = {.name = function.getNameAsString(), .location = locate_(where)}};
  std::vector<ir::Parameter>& parameters = translated.function.parameters;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    parameters.push_back(parameter_for(*parameter, parameter->getLocation()));
    scope_.variables[parameter] = parameters.back().var;
    translated.captures.push_back(capture_of(*parameter));
  }
  std::optional<ir::Parameter> result;
  if (const clang::QualType type = function.getReturnType(); !type->isVoidType()) {
    translated.returned = {scalar_of(type, where)};
    result = {builder_.fresh("result", ir::pointer_to(translated.returned.scalar)),
              spelling_of(type)};
    jumps_.result = {result->var, ir::constant(ir::index_type, 0), where};
  }

  jumps_.on_return = ir::make(ir::Exit{ir::ExitKind::Return});
  open_functions_.push_back(&function);
  builder_.move_to(translated.function.location);
  ir::Block body = builder_.nested([&] {
    fix_parameter_extents(function);
    statement(function.getBody());
  });
  if (!body.empty() && body.back().as<ir::Exit>() != nullptr) body.pop_back();
  translated.function.body = without_needless_extents(std::move(body));

  std::ranges::sort(globals_, {}, [](const Global& global) { return global.parameter.var.name; });
  for (const Global& global : globals_) {
    parameters.push_back(global.parameter);
    translated.captures.push_back(capture_of(*global.declaration));
  }
  if (result) parameters.push_back(*result);
  return translated;
}

TranslatedFunction Translator::translate_region(const clang::FunctionDecl& owner,
                                                llvm::ArrayRef<const clang::Stmt*> run) && {
  const Where where = run.front()->getBeginLoc();
  TranslatedFunction translated{
      .function = {.name = owner.getNameAsString(), .location = locate_(where)}};
  open_functions_.push_back(&owner);
  translated.function.body = without_needless_extents(builder_.nested([&] {
    for (const clang::Stmt* stmt : run) statement(stmt);
  }));
  for (const Global& global : globals_) {
    translated.function.parameters.push_back(global.parameter);
    translated.captures.push_back(capture_of(*global.declaration));
  }
  return translated;
}

Capture Translator::capture_of(const clang::VarDecl& variable) const {
  if (!is_global(variable)) {
    return {variable.getName().empty() ? "0" : variable.getNameAsString(), {}, &variable};
  }
  std::string name = context_.getLangOpts().CPlusPlus ? "::" : "";
  llvm::raw_string_ostream stream(name);
  clang::PrintingPolicy policy(context_.getLangOpts());
  policy.SuppressUnwrittenScope = 1;
  variable.printQualifiedName(stream, policy);
  const bool is_fixed = variable.getType()->isArrayType() || variable.getType().isConstQualified();
  return {name, is_fixed ? "" : "&" + name, &variable};
}

void Translator::check_translatable(const clang::FunctionDecl& function) const {
  const Where where = function.getLocation();
  if (function.isTemplated() || function.isFunctionTemplateSpecialization() ||
      isa<clang::CXXMethodDecl>(function) || function.getIdentifier() == nullptr) {
    refuse(where, "a template, a member function or an operator cannot have a launcher",
           "move the loops to a plain function");
  }
  if (function.isVariadic()) refuse(where, "a variadic function cannot have a launcher");
  if (function.getReturnType()->isPointerType()) {
    refuse(where, "a launcher cannot return a pointer", "return an index");
  }
  if (context_.getLangOpts().isSignedOverflowDefined()) {
    refuse(where, "signed arithmetic cannot be made to wrap on the device",
           "use unsigned types, and drop -fwrapv and -fno-strict-overflow");
  }
}

void Translator::refuse(Where where, std::string message, std::string advice) const {
  Diagnostic diagnostic{Severity::Error,
                        where.isValid() ? locate_(where) : builder_.location(),
                        std::move(message),
                        {open_calls_.rbegin(), open_calls_.rend()}};
  if (!advice.empty()) diagnostic.notes.push_back({{}, std::move(advice)});
  throw Refusal{std::move(diagnostic)};
}

ir::Scalar Translator::scalar_of(clang::QualType type, Where where) const {
  if (type.isVolatileQualified()) {
    refuse(where, "a volatile object cannot be accessed from the device",
           "copy its values to an ordinary array first");
  }
  std::optional<ir::Scalar> scalar;
  if (type->isBooleanType()) {
    scalar = ir::Scalar::Bool;
  } else if (type->isSpecificBuiltinType(clang::BuiltinType::Float)) {
    scalar = ir::Scalar::F32;
  } else if (type->isSpecificBuiltinType(clang::BuiltinType::Double)) {
    scalar = ir::Scalar::F64;
  } else if (type->isIntegralOrEnumerationType() && !type->isBitIntType()) {
    scalar = integer_scalar(context_.getTypeSize(type), type->isSignedIntegerOrEnumerationType());
  }
  if (!scalar) {
    refuse(
        where,
        fmt::format("type '{}' is not supported", type.getAsString(context_.getPrintingPolicy())),
        advice_for(type));
  }
  return *scalar;
}

// An array has the type of the flat pointer that it decays to.
ir::Type Translator::type_of(clang::QualType type, Where where) const {
  if (!type->isPointerType() && !type->isArrayType()) return {scalar_of(type, where)};
  if (type.isVolatileQualified()) scalar_of(type, where);
  const clang::QualType element = element_of(context_, type);
  const ir::Scalar scalar = scalar_of(element, where);
  if (context_.getTypeAlign(element) < context_.getTypeSize(element)) {
    refuse(where, "the device needs each element to be aligned to its size");
  }
  return ir::pointer_to(scalar, element.isConstQualified());
}

ir::Parameter Translator::parameter_for(const clang::VarDecl& variable, Where where) {
  const clang::QualType type = variable.getType();
  return {builder_.fresh(name_of(variable), type_of(type, where)),
          spelling_of(element_of(context_, type)), type.isRestrictQualified()};
}

// C fixes an extent when control reaches the declarator, whatever later happens to its variables.
void Translator::fix_extents(clang::QualType type) {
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
        refuse(size->getExprLoc(), "the extent of an array parameter may have side effects",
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

ir::Expr Translator::in_cells(ir::Expr count, clang::QualType element, Where where) const {
  while (const clang::ArrayType* array = context_.getAsArrayType(element)) {
    const auto* variable = dyn_cast<clang::VariableArrayType>(array);
    if (const auto* fixed = dyn_cast<clang::ConstantArrayType>(array)) {
      count = count * fixed->getSExtSize();
    } else if (variable != nullptr && scope_.extents.contains(variable->getSizeExpr())) {
      count = count * scope_.extents.at(variable->getSizeExpr());
    } else {
      refuse(where, "the length of this array's rows is not known here");
    }
    element = array->getElementType();
  }
  return count;
}

void Translator::declare(const clang::Decl& declaration) {
  if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration)) {
    fix_extents(alias->getUnderlyingType());
  }
  const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
  if (variable == nullptr || is_global(*variable) || known_value(*variable) != nullptr) return;

  const Where where = variable->getLocation();
  const clang::QualType type = variable->getType();
  const clang::Expr* initializer = variable->getInit();
  builder_.move_to(locate_(where));
  const bool is_table = type->isArrayType() && type.isConstant(context_) &&
                        initializer != nullptr &&
                        initializer->isConstantInitializer(context_, /*ForRef=*/false);
  if (variable->isStaticLocal() && !is_table) {
    refuse(where,
           fmt::format("static variable '{}' keeps its value between calls", name_of(*variable)),
           "keep it in the caller, and pass a pointer to it");
  }
  if (variable->hasAttr<clang::CleanupAttr>()) refuse(where, "'cleanup' is not supported");
  if (type->isArrayType()) {
    define_array(*variable);
    return;
  }
  // What an initializer calls explains more than the type that it returns.
  fix_extents(type);
  if (!type->isPointerType()) type_of(type, where);
  define(*variable, initializer != nullptr ? value(initializer) : ir::Expr(), where);
}

void Translator::define(const clang::VarDecl& variable, const ir::Expr& value, Where where) {
  ir::Type type = type_of(variable.getType(), where);
  const auto* address = value.as<ir::Address>();
  if (type.is_pointer() && address != nullptr && !address->array.type.is_pointer()) {
    scope_.pointers_to_locals[&variable] = builder_.snapshot(value, name_of(variable));
    return;
  }
  if (type.is_pointer() && value) type.read_only |= value.type().read_only;
  const ir::Var var = builder_.fresh(name_of(variable), type);
  builder_.add(ir::Declare{var, value ? storable(type, value, where) : value});
  scope_.variables[&variable] = var;
}

void Translator::define_array(const clang::VarDecl& variable) {
  const Where where = variable.getLocation();
  const ir::Type element = type_of(variable.getType(), where).element();
  if (variable.getType()->isVariablyModifiedType()) {
    refuse(where, "a local array must have a constant size", "pass it in as a parameter");
  }
  const int64_t bytes = context_.getTypeSizeInChars(variable.getType()).getQuantity();
  if (bytes == 0 || bytes > most_local_array_bytes) {
    refuse(where,
           fmt::format("a local array must take from 1 to {} bytes, and '{}' takes {}",
                       most_local_array_bytes, name_of(variable), bytes),
           "pass it in as a parameter");
  }
  const int64_t cells = bytes / element.element_bytes();
  const ir::Var array = builder_.fresh(name_of(variable), ir::array_of(element.scalar, 1));
  builder_.add(ir::Allocate{array, {ir::constant(ir::int_type, cells)}, ir::Memory::Thread});
  scope_.variables[&variable] = array;
  if (variable.getInit() == nullptr) return;

  const clang::Expr& initializer = *variable.getInit()->IgnoreImplicit();
  const ir::Expr zero = ir::constant(element, 0);
  if (!is_whole(initializer) && cells <= most_cells_zeroed_singly) {
    for (int64_t cell = 0; cell < cells; ++cell) {
      builder_.add(ir::Store{array, {ir::constant(ir::index_type, cell)}, zero});
    }
  } else if (!is_whole(initializer)) {
    const ir::Var cell = builder_.fresh("cell", ir::int_type);
    builder_.add(ir::Declare{cell, ir::constant(ir::int_type, 0)});
    builder_.add(ir::While{
        ir::less(cell, ir::constant(ir::int_type, cells)),
        builder_.nested([&] { write({array, ir::cast(ir::index_type, cell), where}, zero); }),
        builder_.nested([&] { builder_.add(ir::Assign{cell, ir::Expr(cell) + 1}); })});
  }
  initialize(array, 0, initializer);
}

// Stores the values that the initializer spells out, from cell `first` on.
void Translator::initialize(const ir::Var& array, int64_t first, const clang::Expr& initializer) {
  if (isa<clang::ImplicitValueInitExpr>(initializer)) return;
  const Where where = initializer.getExprLoc();
  const clang::ArrayType* type = context_.getAsArrayType(initializer.getType());
  if (type == nullptr) {
    write({array, ir::constant(ir::index_type, first), where}, value(&initializer));
    return;
  }
  const auto* list = dyn_cast<clang::InitListExpr>(&initializer);
  if (list == nullptr || list->isStringLiteralInit()) {
    refuse(where, "a local array can be initialized only from a list in braces");
  }
  const int64_t stride = context_.getTypeSizeInChars(type->getElementType()).getQuantity() /
                         array.type.element_bytes();
  for (unsigned i = 0; i < list->getNumInits(); ++i) {
    const clang::Expr* item = list->getInit(i);
    if (i > 0 && item == list->getInit(i - 1) && item->HasSideEffects(context_)) {
      refuse(item->getExprLoc(), "the initializer of a range of cells may have side effects");
    }
    initialize(array, first + (i * stride), *item);
  }
}

ir::Expr Translator::read_name(const clang::DeclRefExpr& name) {
  const auto* variable = dyn_cast<clang::VarDecl>(name.getDecl());
  if (variable == nullptr) return folded(name);
  if (const clang::APValue* known = known_value(*variable)) {
    return folded(*known, name.getType(), name.getLocation());
  }
  const auto pointer = scope_.pointers_to_locals.find(variable);
  return pointer != scope_.pointers_to_locals.end() ? pointer->second : variable_for(name);
}

ir::Var Translator::variable_for(const clang::DeclRefExpr& name) {
  const Where where = name.getLocation();
  const std::string spelled = name.getDecl()->getNameAsString();
  const auto* variable = dyn_cast<clang::VarDecl>(name.getDecl());
  if (const auto local = scope_.variables.find(variable); local != scope_.variables.end()) {
    return local->second;
  }
  if (scope_.pointers_to_locals.contains(variable)) {
    refuse(where, fmt::format("'{}' points to a local variable, so it cannot be changed", spelled),
           "use a subscript");
  }
  if (variable == nullptr) {
    refuse(where, fmt::format("'{}' cannot be used in this way", spelled));
  }
  const clang::VarDecl* first = variable->getCanonicalDecl();
  const auto known = std::ranges::find(globals_, first, &Global::declaration);
  if (known != globals_.end()) return known->parameter.var;
  globals_.push_back({first, parameter_for(*variable, where)});
  return globals_.back().parameter.var;
}

// The launcher gets only the value of a global scalar or pointer.
void Translator::check_not_global(const Place& place) const {
  const auto is_named = [&](const Global& global) { return global.parameter.var == place.var; };
  if (place.subscript || std::ranges::none_of(globals_, is_named)) return;
  refuse(place.where,
         fmt::format("global variable '{}' can only be read", ir::stem_of(place.var.name)),
         "use a local variable, or pass a pointer to the global");
}

}  // namespace heddle::frontend
