// What the translated code names from outside, and the words in which a call site names it.
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/frontend/imported.h"
#include "generator/frontend/translator/translator.h"
#include "ir/text.h"

namespace heddle::frontend {
namespace {

Outer target_of(const Outer& pointer) {
  Outer target = pointer;
  target.type = pointer.type->getPointeeType();
  target.text = fmt::format("(*{}{})", pointer.is_untyped ? "(char*)" : "", pointer.text);
  target.guard += (pointer.guard.empty() ? "" : " && ") + pointer.text;
  target.reads = pointer.reads_for_value();
  target.pointer = pointer.text;
  target.is_indirect = true;
  target.is_computed = false;
  return target;
}

}  // namespace

Place Translator::outer_variable(const clang::VarDecl& variable, Where where) {
  const Type type = variable.getType();
  Outer outer{is_global(&variable) ? variable.getCanonicalDecl() : &variable,
              type.getNonReferenceType(), name_of(variable), variable.getNameAsString()};
  outer.is_indirect = type->isReferenceType();
  if (is_global(&variable) && context_.getLangOpts().CPlusPlus) {
    outer.text = "::";
    llvm::raw_string_ostream stream(outer.text);
    variable.getNameForDiagnostic(stream, policy_of(context_), /*Qualified=*/true);
  }
  if (const std::string accessor = accessor_of(*outer.root).value_or(""); !accessor.empty()) {
    outer.text = seen_as(outer.type, accessor + "()");
    outer.is_untyped = true;
  }
  const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable);
  if (parameter != nullptr && outer.text.empty()) {
    outer.text = "0";
  } else if (outer.text.empty() || isa<clang::DecompositionDecl>(variable) ||
             (parameter != nullptr && llvm::count_if(open_functions_.front()->parameters(),
                                                     [&](const clang::ParmVarDecl* it) {
                                                       return it->getIdentifier() ==
                                                              variable.getIdentifier();
                                                     }) > 1)) {
    refuse("outer-variable", where, "this variable has no name of its own to pass it by");
  }
  return outer_place(std::move(outer), where);
}

ir::Expr Translator::outer_this(Type pointer, Where where) {
  return address_of(outer_place({.type = pointer->getPointeeType(),
                                 .text = "(*this)",
                                 .pointer = "this",
                                 .is_indirect = true},
                                where));
}

Place Translator::outer_place(Outer outer, Where where) {
  if (library_kind(outer.type) == Library::Iterator) {
    outer.reads = outer.reads_for_value();
    outer.type = plain(outer.type);
    outer.text += ".base()";
    outer.is_computed = outer.points_to_many = true;
  }
  if (outer.type->isArrayType()) {
    // A launcher gets no copy of an array in a struct that is passed by value.
    if (flow_ == nullptr && !outer.is_indirect && isa<clang::ParmVarDecl>(outer.root))
      outer.type.addConst();
    if (is_record(element_of(outer.type))) return outer_records(outer, where);
    return {input_for(outer, type_of(outer.type, where), /*is_copy=*/false),
            ir::constant(ir::index_type, 0), outer.type, where};
  }
  const auto [known, is_new] = outers_.try_emplace({outer.key(), outer.type->getAsRecordDecl()});
  if (is_new) known->second = new_object(outer, outer.type, where);
  return {known->second.var, {}, outer.type, where};
}

Place Translator::outer_part(const Outer& whole, const Part& part, size_t index, Where where) {
  Outer outer = whole;
  outer.type = part.type.getNonReferenceType();
  outer.path.push_back(index);
  outer.pointer.clear();
  outer.points_to_many = false;
  const std::string prefix = whole.pointer.empty() ? whole.text + "." : whole.pointer + "->";
  const Library kind = library_kind(whole.type);
  const bool is_data = kind != Library::None && index == 0;
  if (!is_data && !part.name.empty()) outer.name += (outer.name.empty() ? "" : "_") + part.name;
  if (kind != Library::None || part.type->isReferenceType()) outer.reads = whole.reads_for_value();
  if (kind != Library::None) {
    if (whole.is_untyped) {
      const Type container = whole.type.getCanonicalType();
      outer.text =
          fmt::format("(({}*)&{})->", container.getAsString(policy_of(context_)), whole.text);
    } else {
      outer.text = prefix;
    }
    const bool has_data = whole.type->getAsRecordDecl()->getName() != "initializer_list";
    outer.text += !is_data ? "size()" : has_data ? "data()" : "begin()";
    outer.is_computed = outer.points_to_many = true;
    outer.is_untyped = false;
    return outer_place(std::move(outer), where);
  }
  const Type cell = context_.getBaseElementType(part.type).getCanonicalType();
  const int64_t alignment = context_.getTypeAlignInChars(cell).getQuantity();
  if (part.offset % alignment != 0 || unit_of(whole.type) < alignment) {
    refuse("unsupported-type", where, fmt::format("'{}' is not aligned to its size", part.name),
           "do not pack the struct");
  }
  const bool is_complex = part.declaration == nullptr;
  const bool is_own =
      is_complex || part.declaration->getDeclContext() == open_functions_.front()->getDeclContext();
  const bool is_hidden = !is_own && (part.declaration->getAccess() == clang::AS_private ||
                                     part.declaration->getAccess() == clang::AS_protected);
  outer.is_indirect = outer.is_indirect || part.type->isReferenceType();
  outer.is_untyped = whole.is_untyped || is_hidden || part.name.empty();
  outer.text = is_complex ? fmt::format("(__{}__ {})", part.name, whole.text) : prefix + part.name;
  if (outer.is_untyped) {
    const std::string bytes = fmt::format("((char*)&{} + {})", whole.text, part.offset);
    outer.text = seen_as(outer.type, part.type->isReferenceType() ? "*(void**)" + bytes : bytes);
  }
  const clang::ConstantArrayType* array = context_.getAsConstantArrayType(outer.type);
  if (whole.type->isUnionType() && array != nullptr && array->getElementType()->isIntegerType() &&
      array->getSExtSize() > 0 && array->getSExtSize() <= limits::cells_by_value &&
      !facts_.in_memory.contains(outer.key()))
    return array_by_value(outer, where);
  return outer_place(std::move(outer), where);
}

// A shape's extents are worth more to the launcher as numbers than behind a device pointer.
Place Translator::array_by_value(const Outer& array, Where where) {
  if (array_copies_.contains(array.key())) return array_copies_[array.key()].named_at(where);
  const clang::ConstantArrayType& type = *context_.getAsConstantArrayType(array.type);
  const std::string name = llvm::StringRef(array.name).rtrim('_').str();
  const ir::Block filling = builder_.nested([&] {
    const Place copy = array_copies_[array.key()] = new_array(name, array.type, where);
    for (int64_t at = 0; at < type.getSExtSize(); ++at) {
      Outer cell = array;
      cell.type = type.getElementType();
      cell.name = fmt::format("{}_{}", name, at);
      cell.text = fmt::format("{}[{}]", array.text, at);
      cell.path.push_back(static_cast<size_t>(at));
      write(element(copy, ir::constant(ir::index_type, at)), read(outer_place(cell, where)));
    }
  });
  ir::append(prologue_, filling);
  return array_copies_[array.key()];
}

// An lvalue of `type` at an address, in words that mean the same anywhere. Structs become bytes.
std::string Translator::seen_as(Type type, const std::string& address) const {
  // The compiler may assume that neither is read as anything else.
  if (library_kind(type) == Library::Iterator ||
      (type->isEnumeralType() && context_.getLangOpts().CPlusPlus)) {
    refuse("outer-variable", {},
           "a private or inherited iterator or enum cannot be passed to the device",
           "copy it to a variable first");
  }
  Type cell = element_of(type).getCanonicalType().getUnqualifiedType();
  if (const auto* enumeration = cell->getAs<clang::EnumType>()) {
    cell = enumeration->getDecl()->getIntegerType().getCanonicalType();
  }
  std::string name = cell.getAsString(policy_of(context_));
  if (cell->isRecordType() && !half_of(cell)) name = type->isPointerType() ? "void" : "char";
  if (type->isArrayType()) return fmt::format("(({}*){})", name, address);
  return fmt::format("(*({}{}*){})", name, type->isPointerType() ? "*" : "", address);
}

// `origin` is an array of structs, or a pointer into one.
Place Translator::outer_records(const Outer& origin, Where where) {
  const auto bytes = facts_.in_bytes.find(origin.key());
  if (!outer_records_.contains(origin.key())) {
    std::string name = builder_.fresh(origin.name, ir::void_type).name;
    std::ranges::replace(name, '.', '_');
    outer_records_[origin.key()] = new_object(Records{name, {}, origin}, origin.type, where);
  }
  if (bytes != facts_.in_bytes.end()) {
    const ir::Var view = view_of(*object<Records>(outer_records_[origin.key()].var), bytes->second);
    const Type byte =
        bytes->second == ir::Scalar::I8 ? context_.SignedCharTy : context_.UnsignedCharTy;
    Place all =
        punned({view, ir::constant(ir::index_type, 0), byte, where}, element_of(origin.type));
    all.type = origin.type;
    return all;
  }
  return {outer_records_[origin.key()].var, ir::constant(ir::index_type, 0), origin.type, where};
}

ir::Var Translator::input_for(const Outer& outer, const ir::Type& type, bool is_copy) {
  const auto known = std::ranges::find_if(
      inputs_, [&](const Input& it) { return it.origin.key() == outer.key(); });
  if (known != inputs_.end()) return known->parameter.var;
  const char* size = !outer.source.empty()                                       ? "ptrdiff_t"
                     : outer.is_computed && outer.type == context_.getSizeType() ? "size_t"
                                                                                 : nullptr;
  inputs_.push_back(
      {{builder_.fresh(outer.name, type),
        size != nullptr ? size : spelling_of(element_of(outer.type), type.is_pointer()),
        outer.is_restrict()},
       outer,
       is_copy});
  return inputs_.back().parameter.var;
}

// The variable or the cell that stands for an outer scalar or pointer.
Place Translator::storage_of(const Outer& outer, Where where) {
  if (!facts_.in_memory.contains(outer.key())) {
    return {input_for(outer, type_of(outer.type, where), /*is_copy=*/true), {}, outer.type, where};
  }
  return {
      input_for(outer, ir::pointer_to(cell_of(outer.type, where), outer.type.isConstQualified()),
                /*is_copy=*/false),
      ir::constant(ir::index_type, 0), outer.type, where};
}

ir::Var Translator::view_of(Records& records, ir::Scalar scalar) {
  if (!records.views.contains(scalar) && !records.table.empty())
    records.views.emplace(scalar, new_rows_view(records, scalar));
  if (!records.views.contains(scalar)) {
    const Outer& origin = records.origin.value();
    const ir::Var view =
        builder_.fresh(records.name + "_" + ir::to_text(ir::Type{scalar}),
                       ir::pointer_to(scalar, element_of(origin.type).isConstQualified()));
    inputs_.push_back(
        {{view, {}, origin.is_restrict(), records.name}, origin, origin.type->isPointerType()});
    records.views[scalar] = view;
  }
  return records.views[scalar];
}

ir::Expr Translator::read_outer(const Outer& outer, Where where) {
  const bool is_opaque = outer.type->isVoidPointerType() ||
                         (outer.type->isPointerType() && is_record(element_of(outer.type)));
  if (!is_opaque) return rounded(outer.type, read(storage_of(outer, where)));
  if (outer.type.isVolatileQualified()) scalar_of(outer.type, where);
  const bool is_array = outer.points_to_many || facts_.indexed.contains(outer.key()) ||
                        outer.type->getPointeeType()->isArrayType() ||
                        plain(outer.type->getPointeeType())->isPointerType();
  return address_of(is_array && !outer.type->isVoidPointerType()
                        ? outer_records(outer, where)
                        : outer_place(target_of(outer), where));
}

// The caller's pointer or array that a parameter or a handle stands for.
std::optional<Outer> Translator::origin_of(const ir::Var& array) {
  if (const auto* records = object<Records>(array))
    return records->table.empty() ? records->origin : std::nullopt;
  const auto input =
      std::ranges::find_if(inputs_, [&](auto& it) { return it.parameter.var == array; });
  if (input == inputs_.end() || !input->parameter.view_of.empty() ||
      (!input->is_copy && !input->origin.type->isArrayType()))
    return std::nullopt;
  return input->origin;
}

// The later pointer comes as a count of elements from the earlier, since arrays move to the device.
ir::Expr Translator::cells_between(const Outer& from, const Outer& to, Type element) {
  Outer count{.root = to.root,
              .type = context_.LongTy,
              .name = to.name + "_offset",
              .text = fmt::format("((long)((unsigned long){} - (unsigned long){}) / {})",
                                  to.guarded(to.text), from.guarded(from.text), bytes_of(element)),
              .path = to.path,
              .is_indirect = true,
              .is_computed = true,
              .source = to.text,
              .source_value = fmt::format("(__typeof__({}))((char*){} + heddle_value * {})",
                                          to.text, from.text, bytes_of(element)),
              .reads = from.reads_for_value()};
  ir::append(count.reads, to.reads_for_value());
  for (Input& input : inputs_) {
    if (input.origin.key() == from.key()) input.is_required = true;
    if (input.origin.key() == to.key()) input.is_required = false;
  }
  return input_for(count, ir::index_type, /*is_copy=*/true);
}

ir::Expr Translator::outer_is_set(const Outer& target) {
  if (target.guard.empty()) return ir::constant(ir::bool_type, 1);
  const Outer test{.root = target.root,
                   .type = context_.BoolTy,
                   .name = "has_" + target.name,
                   .text = fmt::format("!!({})", target.guard),
                   .path = target.path,
                   .is_indirect = true,
                   .is_computed = true,
                   .reads = target.reads};
  return input_for(test, ir::bool_type, /*is_copy=*/true);
}

// An outer void*, whose target is `target`, cast to another type of pointer.
ir::Expr Translator::retyped(const Outer& target, Type pointer, Where where) {
  Outer outer = target;
  outer.type = pointer;
  const Type cell = element_of(pointer);
  // The text is also the key, so it must differ with the type.
  outer.text = seen_as(context_.getIncompleteArrayType(cell, clang::ArraySizeModifier::Normal, 0),
                       target.pointer);
  if (is_struct(cell))
    outer.text += fmt::format("/* {} */", cell.getCanonicalType().getAsString(policy_of(context_)));
  if (cell.isConstQualified()) outer.text = "(" + outer.text + ")";
  outer.pointer.clear();
  outer.is_computed = outer.is_untyped = true;
  return read(outer_place(std::move(outer), where));
}

}  // namespace heddle::frontend
