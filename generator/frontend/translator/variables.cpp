// The declaration of local variables.
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include <utility>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/constant_evaluation.h"
#include "generator/frontend/translator/translator.h"
#include "ir/simplify.h"

namespace heddle::frontend {
namespace {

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

}  // namespace

void Translator::declare(const clang::Decl& declaration) {
  if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration)) {
    fix_extents(alias->getUnderlyingType());
  }
  const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
  if (variable == nullptr || variable->hasExternalStorage()) return;
  // Steps and extents are worth knowing as numbers. Other constants keep their names.
  const bool is_folded =
      variable->isStaticLocal() ||
      (is_constant_initialized(*variable) && asks_compiler(*variable->getInit(), context_)) ||
      (variable->getType()->isIntegerType() && variable->hasInit() && !variable->hasAttrs() &&
       !variable->getInit()->HasSideEffects(context_));
  if ((is_folded && known_value(*variable) != nullptr) || table_for(*variable)) return;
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
    declare_static(*variable);
    return;
  }
  const llvm::SaveAndRestore naming(
      variable_name_, open_calls_.empty() || variable_name_ == "temporary" ? name : variable_name_);
  if (variable->hasAttr<clang::CleanupAttr>()) {
    refuse("unsupported-construct", where, "'cleanup' is not supported");
  }
  const llvm::SaveAndRestore mode(is_constant_evaluated_,
                                  is_constant_evaluated_ || is_constant_initialized(*variable));
  if (type->isReferenceType()) {
    scope_.variables[variable] = pinned(place(initializer), name);
  } else if (const Type known = with_known_extents(type, context_);
             type->isArrayType() && initializer == nullptr &&
             (known->isVariablyModifiedType() || bytes_of(known) > limits::local_array_bytes)) {
    fix_extents(type);
    const ir::Expr cells = in_cells(ir::constant(ir::index_type, 1), type, where);
    scope_.variables[variable] = new_temporary(name, type, cells * unit_of(type), false, where);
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

// One that nothing writes is a constant. Any other is the caller's to keep, as a global is.
void Translator::declare_static(const clang::VarDecl& variable) {
  const Where where = variable.getLocation();
  const Type type = variable.getType();
  const clang::Expr* initializer = variable.getInit();
  const auto& owner = *cast<clang::FunctionDecl>(variable.getDeclContext());
  const bool is_plain =
      !type->isReferenceType() && !type.isVolatileQualified() &&
      type.isDestructedType() == Type::DK_none &&
      (initializer == nullptr || initializer->isConstantInitializer(context_, false));
  // A local class could write it unseen.
  const bool has_classes = holds(owner.getBody(), [](const clang::Stmt& it) {
    const auto* declarations = dyn_cast<clang::DeclStmt>(&it);
    return declarations != nullptr &&
           llvm::any_of(declarations->decls(), llvm::IsaPred<clang::CXXRecordDecl>);
  });
  if (is_plain && initializer != nullptr && !has_classes &&
      FunctionAccesses(owner, directives_, nullptr).counts_of(variable).writes == 0) {
    if (table_for(variable, /*is_unwritten=*/true)) return;
    if (type->isRealType()) {
      scope_.variables[&variable] = new_object(Fixed{folded(*initializer)}, type, where);
      return;
    }
  }
  if (is_plain && flow_ == nullptr && variable.getTLSKind() == clang::VarDecl::TLS_None) return;
  refuse("static-local", where,
         fmt::format("static variable '{}' keeps its value between calls", name_of(variable)),
         "keep it in the caller, and pass a pointer to it");
}

void Translator::define(const clang::VarDecl& variable, const ir::Expr& value) {
  const Type type = plain(variable.getType());
  const Where where = variable.getLocation();
  // A constant argument, or a null pointer, often decides which of a callee's branches can run.
  const bool may_decide =
      type->isPointerType() ? !facts_.follows_null : type->isIntegerType() && !open_calls_.empty();
  const auto known = may_decide && value ? ir::constant_value(ir::simplify(value)) : std::nullopt;
  Place& place = scope_.variables[&variable];
  if (known && !type.isVolatileQualified() && is_only_read(variable)) {
    place = new_object(Fixed{type->isPointerType() ? ir::simplify(value)
                                                   : ir::constant(type_of(type, where), *known)},
                       type, where);
  } else if (facts_.in_arrays.contains(&variable)) {
    const Type single = context_.getConstantArrayType(type, llvm::APInt(64, 1), nullptr,
                                                      clang::ArraySizeModifier::Normal, 0);
    place = first_of(new_array(name_of(variable), single, where));
    if (value) write(place, value);
  } else {
    place = new_scalar(name_of(variable), type, value, where, &variable);
  }
}

// Whether each use of a function's variable only takes its value.
bool Translator::is_only_read(const clang::VarDecl& variable) {
  const auto* owner = dyn_cast<clang::FunctionDecl>(variable.getDeclContext());
  if (owner == nullptr || isa<clang::CXXConstructorDecl>(owner)) return false;
  const auto [changeable, is_new] = changeable_.try_emplace(owner);
  llvm::DenseSet<const clang::Stmt*> reads;
  visit_all(is_new ? owner->getBody() : nullptr, [&, &all = changeable->second](auto& it) {
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&it);
    if (cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue)
      reads.insert(cast->getSubExpr()->IgnoreParens());
    if (!reads.contains(&it)) all.insert(variable_named(&it));
  });
  return !changeable->second.contains(&variable);
}

Place Translator::new_object(Object object, Type type, Where where) {
  count_operation(where);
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
    const bool needs_cursor = facts_.compares_pointers || is_record(element_of(type));
    const auto* address = value.as<ir::Address>();
    const bool is_local =
        address != nullptr
            ? !address->array.type.is_pointer() || row_start_in(*address)
            : value.as<ir::Var>() != nullptr && temporary_named(*value.as<ir::Var>()) != nullptr;
    if (value && !facts_.moved.contains(variable) &&
        (needs_cursor || is_local || points_to_object(value) || type->isVoidPointerType())) {
      const bool is_array = is_local && address == nullptr;
      return new_object(Fixed{is_array ? value : builder_.snapshot(value, name), variable}, type,
                        where);
    }
    if (needs_cursor) {
      const ir::Var position = builder_.fresh(name, ir::index_type);
      builder_.add(ir::Declare{position, {}});
      Place cursor = new_object(Cursor{position}, type, where);
      if (value) write(cursor, value);
      return cursor;
    }
  }
  count_operation(where);
  ir::Type held = type_of(type, where);
  if (held.is_pointer() && value) held.read_only |= value.type().read_only;
  ir::Var var = builder_.fresh(name, held);
  var.type.read_only &= !facts_.writable.contains(var.name);
  builder_.add(ir::Declare{var, value ? storable(var.type, rounded(type, value), where) : value});
  return {var, {}, type, where};
}

Place Translator::new_local(const std::string& name, Type type, Where where) {
  type = plain(type);
  if (needs_destruction(type)) {
    refuse("unsupported-type", where,
           fmt::format("an object of type '{}' has a destructor to run",
                       type.getAsString(context_.getPrintingPolicy())),
           "create it in the caller, and pass it by reference");
  }
  if (type->isArrayType()) return new_array(name, type, where);
  if (!is_struct(type)) return new_scalar(name, type, {}, where);
  if (is_union(type)) return new_union(name, type, where);
  Fields fields;
  for (const Part& it : parts_of(type, where)) {
    std::optional<Place>& held = fields.parts.emplace_back();
    const auto* field = llvm::dyn_cast_or_null<clang::FieldDecl>(it.declaration);
    const bool is_bit_field = field != nullptr && field->isBitField();
    if (it.type->isReferenceType()) continue;
    if (!facts_.uses_bits && (is_bit_field || holds_union(it.type))) continue;
    const std::string own = it.name.empty() ? name : name + "_" + it.name;
    try {
      held = is_bit_field ? new_bit_field(own, it, where) : new_local(own, it.type, where);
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
  if (bytes == 0 || bytes > limits::local_array_bytes) {
    refuse("local-array", where,
           fmt::format("a local array must take from 1 to {} bytes, and '{}' takes {}",
                       limits::local_array_bytes, name, bytes),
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

}  // namespace heddle::frontend
