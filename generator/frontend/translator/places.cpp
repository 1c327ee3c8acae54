// The places that values are read from and written to.
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/tables.h"

namespace heddle::frontend {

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
    if (cast->getCastKind() == clang::CK_BaseToDerived)
      return derived_place(place(cast->getSubExpr()), *cast);
    if (cast->getCastKind() == clang::CK_LValueBitCast && !type.isVolatileQualified()) {
      const Place bytes = place(cast->getSubExpr());
      const auto same = regrouped(address_of(bytes), bytes.type, element_of(type), where);
      return same ? pointee(*same, type, where) : punned(bytes, type);
    }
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
  if (const auto* two = dyn_cast<clang::BinaryOperator>(expr); two != nullptr && two->isCommaOp()) {
    discard(two->getLHS());
    return place(two->getRHS());
  }
  const auto* op = dyn_cast<clang::UnaryOperator>(expr);
  if (op != nullptr && op->getOpcode() != clang::UO_Deref &&
      op->getSubExpr()->getType()->isAnyComplexType() && !op->isIncrementDecrementOp())
    return part(place(op->getSubExpr()), op->getOpcode() == clang::UO_Real ? 0 : 1);
  if (op == nullptr || op->getOpcode() != clang::UO_Deref) refuse_expression(*expr);
  return pointee(value(op->getSubExpr()), type, where);
}

Place Translator::named_place(const clang::ValueDecl& declaration, Where where) {
  const Type type = declaration.getType();
  if (const auto local = scope_.variables.find(&declaration); local != scope_.variables.end()) {
    return local->second.named_at(where);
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
  if (const std::optional<Place> table = table_for(*variable)) return table->named_at(where);
  const clang::APValue* known = known_value(*variable);
  return known != nullptr ? new_object(Fixed{folded(*known, type, where)}, type, where)
                          : outer_variable(*variable, where);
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
  const Place it = part(whole, index_of_part(whole, declaration));
  if (isa<clang::CXXRecordDecl>(declaration))
    wholes_.try_emplace({it.var.name, whole.type->getAsCXXRecordDecl()}, whole);
  return it;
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
  if (half_of(whole.type)) return punned(whole, it.type);
  const auto* field = llvm::dyn_cast_or_null<clang::FieldDecl>(it.declaration);
  const bool is_bit_field = field != nullptr && field->isBitField();
  const bool is_local = object<Fields>(whole.var) != nullptr;
  if ((is_bit_field || holds_union(it.type)) && is_local && !std::exchange(facts_.uses_bits, true))
    throw Restart{};
  if (is_bit_field && !is_local) return bit_field_of(whole, it);
  const auto* outer = object<Outer>(whole.var);
  if (is_union(whole.type) && object<Pun>(whole.var) == nullptr &&
      (outer == nullptr || members_in_use_.try_emplace(outer->key(), index).first->second != index))
    return part(open_union(whole), index);
  if (outer != nullptr) return outer_part(*outer, it, index, where);
  if (const auto* fields = object<Fields>(whole.var); fields != nullptr && fields->parts[index]) {
    return fields->parts[index]->named_at(where);
  }
  auto* records = object<Records>(whole.var);
  const Type cell = context_.getBaseElementType(it.type);
  const bool is_punned = object<Pun>(whole.var) != nullptr;
  if (library_kind(whole.type) == Library::Vector && is_in_table(whole))
    return part_of_row_vector(whole, it, index == 0);
  if ((records == nullptr && !is_punned) || library_kind(whole.type) > Library::Array ||
      cell->isReferenceType() || (plain(cell)->isPointerType() && !is_in_table(whole))) {
    refuse("unsupported-type", where,
           fmt::format("member '{}' of type '{}' is not supported in {}", it.name,
                       it.type.getAsString(context_.getPrintingPolicy()),
                       is_punned            ? "a union or a cast"
                       : records == nullptr ? "a local struct"
                                            : "an array"),
           "use flat arrays, and indices in place of pointers");
  }
  const int64_t unit = unit_of(it.type);
  if (it.offset % unit != 0 || unit_of(whole.type) % unit != 0)
    return punned(bytes_of_record(whole, it), it.type);
  const ir::Var array =
      is_record(cell) || is_punned ? whole.var : view_of(*records, cell_of(cell, where));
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

// The same place, whatever later happens to the variables that lead to it.
Place Translator::pinned(const Place& place, std::string_view hint) {
  if (!place.subscript) return place;
  return pointee(builder_.snapshot(address_of(place), hint), place.type, place.where);
}

void Translator::check_access(const Place& place) const {
  if (!place.subscript && place.type->isPointerType() && place.var.type.is_pointer()) return;
  const ir::Scalar scalar =
      place.subscript ? cell_of(place.type, place.where) : scalar_of(place.type, place.where);
  if (scalar != place.var.type.scalar) {
    refuse("pointer-use", place.where, "this access changes the type of the elements");
  }
}

// Starts again if it is only a variable of the code's own that makes the pointer const.
void Translator::drop_const(const ir::Expr& pointer) {
  const size_t known = facts_.writable.size();
  for (const auto& [name, var] : ir::used_vars(pointer)) {
    if (var.type.read_only && !origin_of(var) && !is_table(var)) facts_.writable.insert(name);
  }
  if (facts_.writable.size() != known) throw Restart{};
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
  if (object<Pun>(place.var) != nullptr) return read_punned(place);
  if (object<BitField>(place.var) != nullptr) return read_bit_field(place);
  if (plain(place.type)->isPointerType() && is_in_table(place)) {
    if (place.type.isVolatileQualified()) scalar_of(place.type, place.where);
    return read_row(place, plain(place.type)->getPointeeType());
  }
  check_access(place);
  if (!place.subscript) return place.var;
  const ir::Expr load = ir::load(place.var, {place.subscript}, locate_(place.where));
  // A field of a constant struct may be a loop's step.
  const ir::Expr cell = ir::from_table(load, tables_);
  return cell.type().is_half() ? from_half(cell) : cell;
}

void Translator::write(const Place& place, const ir::Expr& value) {
  count_operation(place.where);
  if (auto* cursor = object<Cursor>(place.var)) {
    point(*cursor, place, value);
    return;
  }
  if (object<Pun>(place.var) != nullptr) {
    write_punned(place, value);
    return;
  }
  if (object<BitField>(place.var) != nullptr) {
    write_bit_field(place, value);
    return;
  }
  if (plain(place.type)->isPointerType() && is_in_table(place)) {
    refuse("pointer-use", place.where, "a pointer cannot be stored in an array on the device",
           "set the pointers in the caller, or keep indices in their place");
  }
  const auto* fixed = object<Fixed>(place.var);
  const auto* outer = object<Outer>(place.var);
  const bool is_unheld = place.type->isPointerType() &&
                         (facts_.compares_pointers || is_record(element_of(place.type)) ||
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
    drop_const(place.var);
    refuse("pointer-use", place.where,
           "this writes through a pointer that was const, or to an array passed by value",
           "remove 'const' from the pointer's declaration");
  }
  builder_.add(ir::Store{place.var,
                         {place.subscript},
                         half_of(place.type)
                             ? to_half(place.var.type.scalar, value)
                             : storable(place.var.type.element(), value, place.where)});
}

}  // namespace heddle::frontend
