// Casting, moving, comparing and following pointers.
#include <algorithm>
#include <utility>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/intrinsics.h"
#include "ir/records.h"

namespace heddle::frontend {

// Where both types are made of one kind of scalar, as complex numbers are, one view serves both.
std::optional<ir::Expr> Translator::regrouped(const ir::Expr& pointer, Type from, Type to,
                                              Where where) {
  const auto* address = pointer.as<ir::Address>();
  if (!is_struct(from) || from->isIncompleteType() || to->isIncompleteType() || holds_union(from) ||
      holds_union(to) || address == nullptr)
    return std::nullopt;
  Type cell;
  for (const Type type : {from, to}) {
    int64_t bytes = 0;
    visit_scalars(type, where, [&](Type scalar, int64_t count) {
      if (cell.isNull()) cell = scalar;
      if (context_.hasSameUnqualifiedType(cell, scalar)) bytes += count * bytes_of(scalar);
    });
    if (bytes != bytes_of(type) || !cell->isRealFloatingType()) return std::nullopt;
  }
  const Outer* outer = object<Outer>(address->array);
  if (outer != nullptr && facts_.indexed.insert({outer->root, outer->pointer}).second)
    throw Restart{};
  auto* records = object<Records>(address->array);
  if (records == nullptr) return std::nullopt;
  const auto subscript =
      exactly_divided(scaled(address->subscripts[0], unit_of(from)), unit_of(to));
  if (!subscript) return std::nullopt;
  return address_of(
      {is_struct(to) ? address->array : view_of(*records, cell_of(cell, where)), *subscript, to});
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
    if (const auto* memory = object<Untyped>(address.array);
        memory != nullptr && !to->isIncompleteType()) {
      facts_.allocated_types.emplace(memory->number, to.getUnqualifiedType());
      throw Restart{};
    }
    const Outer* outer = object<Outer>(address.array);
    if (outer != nullptr && outer->type->isVoidType()) {
      return to->isVoidType() ? pointer : retyped(*outer, cast.getType(), where);
    }
    const std::string had = from->isVoidType() ? address.array.type.record : note_of(from);
    if (from->isPointerType() && context_.hasSimilarType(from, to)) return pointer;
    if (to->isVoidType() || had == note_of(to)) {
      address.array.type.record = to->isVoidType() ? had : "";
      return ir::address(address.array, address.subscripts);
    }
  }
  if (const auto same = regrouped(pointer, from, to, where)) return *same;
  if (to->isCharType() && points_to_object(pointer)) {
    const ir::Var& handle = pointer.as<ir::Address>()->array;
    const Outer* single = object<Outer>(handle);
    if (single != nullptr && is_struct(single->type) &&
        facts_.indexed.insert({single->root, single->pointer}).second)
      throw Restart{};
    const std::optional<Outer> origin = origin_of(handle);
    if (origin && facts_.in_bytes.emplace(origin->key(), cell_of(to, where)).second)
      throw Restart{};
    if (const Pun* pun = object<Pun>(handle);
        pun != nullptr && (!from->isVoidType() || handle.type.record == note_of(pun->type)) &&
        pun->first.subscript && pun->first.var.type.scalar == cell_of(to, where)) {
      const Place seen = pointee(pointer, from->isVoidType() ? pun->type : from, where);
      return address_of(nth(pun->first, bytes_into(*pun, seen)));
    }
  }
  // A field's neighbours need not have its type.
  const bool may_leave_field = points_to_field(cast.getSubExpr()) && !to->isIncompleteType() &&
                               (is_struct(to) || bytes_of(to) != bytes_of(from));
  const bool is_punned =
      points_to_object(pointer) && object<Pun>(pointer.as<ir::Address>()->array) != nullptr;
  if (!from->isVoidType() && !to->isIncompleteType() && !may_leave_field &&
      (has_plain_bits(from) || is_punned))
    return address_of(punned(pointee(pointer, from, where), to));
  if (from->isVoidType() && !points_to_object(pointer) && !to->isIncompleteType()) {
    const ir::Type cell = pointer.type().element();
    const Type had = cell.is_integer() ? context_.getIntTypeForBitwidth(8 * cell.element_bytes(),
                                                                        cell.is_signed() ? 1 : 0)
                     : cell.scalar == ir::Scalar::F32 ? context_.FloatTy
                                                      : context_.DoubleTy;
    if (cell_of(had, where) == cell.scalar)
      return address_of(punned(pointee(pointer, had, where), to));
  }
  refuse("pointer-use", where, "this cast changes the type of the elements",
         "declare the pointer with the type that it is accessed as");
}

Place Translator::pointee(const ir::Expr& pointer, Type type, Where where) {
  if (is_null(pointer)) {
    if (!std::exchange(facts_.follows_null, true)) throw Restart{};
    refuse("pointer-use", where, "this pointer is null");
  }
  if (type.isVolatileQualified()) scalar_of(type, where);
  if (const auto* address = pointer.as<ir::Address>()) {
    const bool is_variable = address->subscripts.empty();
    return {address->array, is_variable ? ir::Expr() : address->subscripts[0], plain(type), where};
  }
  const ir::Expr named =
      pointer.as<ir::Var>() != nullptr ? pointer : builder_.snapshot(pointer, "pointer");
  return {*named.as<ir::Var>(), ir::constant(ir::index_type, 0), plain(type), where};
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
    for (const auto& [declaration, place] : scope_.variables) {
      if (ir::constant_value(count)) break;
      const auto* variable = dyn_cast<clang::VarDecl>(declaration);
      if (place.var == cell.var && variable != nullptr && variable->getType()->isRealType() &&
          facts_.in_arrays.insert(variable).second)
        throw Restart{};
    }
    refuse("pointer-use", where, "a pointer to a single variable cannot be moved");
  }
  if (const Type it = context_.getBaseElementType(type); !is_record(it)) cell_of(it, where);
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
  Place first = pointee(left, target, where);
  Place second = pointee(right, target, where);
  if (first.var != second.var && !target->isIncompleteType() && target->isConstantSizeType()) {
    for (const ir::Var& it : {first.var, second.var}) {
      const Outer* outer = object<Outer>(it);
      if (outer != nullptr && facts_.indexed.insert({outer->root, outer->pointer}).second)
        throw Restart{};
    }
    std::optional<Outer> from = origin_of(first.var);
    std::optional<Outer> to = origin_of(second.var);
    const auto has_elements = [&](const std::optional<Outer>& it) {
      return it && it->type->isPointerType() &&
             context_.hasSameUnqualifiedType(it->type->getPointeeType(), target);
    };
    if (has_elements(from) && has_elements(to)) {
      const bool is_reversed = comes_before(*to, *from);
      if (is_reversed) std::swap(from, to);
      if (auto* records = object<Records>(is_reversed ? second.var : first.var);
          records != nullptr && records->views.empty())
        view_of(*records, ir::Scalar::U8);
      const ir::Expr cells = in_cells(cells_between(*from, *to, target), target, where);
      // The side that moves stays as it is, so that a loop can count it.
      const bool shifts_first = ir::constant_value(first.subscript) &&
                                (is_reversed || !ir::constant_value(second.subscript));
      Place& shifted = shifts_first ? first : second;
      shifted.subscript = combine_offsets(
          shifts_first == is_reversed ? BinaryOp::Add : BinaryOp::Sub, shifted.subscript, cells);
      second.var = first.var;
    }
  }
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

// Of `(uintptr_t)p % 16` or `(uintptr_t)p & 15`. A copy on the device keeps the address's last
// byte.
std::optional<ir::Expr> Translator::low_address_bits(BinaryOp op, const clang::Expr* left,
                                                     const clang::Expr* right) {
  constexpr int64_t kept_alignment = 256;
  const auto* cast = dyn_cast<clang::ExplicitCastExpr>(left->IgnoreParenImpCasts());
  const clang::Expr* pointer = cast != nullptr ? cast->getSubExpr()->IgnoreParens() : nullptr;
  if (pointer == nullptr || !pointer->getType()->isPointerType() ||
      !pointer->getType()->getPointeeType()->isRealType() || !cast->getType()->isIntegerType() ||
      bytes_of(cast->getType()) != bytes_of(pointer->getType()) ||
      !right->isIntegerConstantExpr(context_))
    return std::nullopt;
  const Type element = pointer->getType()->getPointeeType();
  const int64_t unit = static_cast<int64_t>(right->EvaluateKnownConstInt(context_).getLimitedValue(
                           kept_alignment + 1)) +
                       (op == BinaryOp::Mod ? 0 : 1);
  if (unit == 0 || kept_alignment % unit != 0) return std::nullopt;
  const Place cell = pointee(value(pointer), element, cast->getExprLoc());
  const ir::Type word{ir::Scalar::U64};
  if (object<Pun>(cell.var) == nullptr && bytes_of(element) % unit == 0)
    return ir::constant(word, 0);
  if (!cell.var.type.is_pointer() || !origin_of(cell.var)) {
    refuse("pointer-use", cast->getExprLoc(),
           "only the alignment of one of the caller's arrays can be tested");
  }
  const ir::Expr cells =
      ir::call(ir::records::span, ir::Intrinsic::Span, {cell.var, cell.subscript, cell.subscript});
  return ir::binary(BinaryOp::BitAnd, ir::field(cells, "begin"), ir::constant(word, unit - 1));
}

ir::Expr Translator::is_set(const ir::Expr& pointer) {
  cursor_tested_ = true;
  const auto* address = pointer.as<ir::Address>();
  const ir::Var* array = address != nullptr ? &address->array : pointer.as<ir::Var>();
  if (const auto test = address != nullptr ? row_is_set(*address) : std::nullopt) return *test;
  // A negative size is too large for malloc.
  if (const Temporary* it = array != nullptr ? temporary_named(*array) : nullptr)
    return ir::binary(BinaryOp::GreaterEqual, it->bytes, ir::constant(ir::index_type, 0));
  if (address == nullptr || (address->array.type.is_pointer() && !points_to_object(pointer))) {
    return truth_of(pointer);
  }
  if (const auto* outer = object<Outer>(address->array)) return outer_is_set(*outer);
  if (const auto* pun = object<Pun>(address->array)) return is_set(address_of(pun->first));
  auto* records = object<Records>(address->array);
  if (records == nullptr || !records->origin) return ir::constant(ir::bool_type, 1);
  return truth_of(view_of(*records, ir::Scalar::U8));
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
  Temporary* temporary = temporary_named(target.var);
  if (temporary != nullptr) temporary->cursors.emplace(cursor.position.name, cursor.position);
  if (!position || object<Pun>(target.var) != nullptr ||
      cursor.array.value_or(target.var) != target.var ||
      (target.var.type.is_pointer() && !is_table(target.var) && temporary == nullptr &&
       std::ranges::none_of(inputs_, is_target))) {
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

}  // namespace heddle::frontend
