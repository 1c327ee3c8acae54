// Bytes that are seen as another type, through a cast or a union. All targets are little-endian.
#include <llvm/ADT/SetVector.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/intrinsics.h"
#include "ir/simplify.h"

namespace heddle::frontend {
namespace {

constexpr int byte_bits = 8;

ir::Type unsigned_like(const ir::Type& type) {
  return {integer_scalar(uint64_t{byte_bits} * type.element_bytes(), false).value_or(type.scalar)};
}

// Both types have one size.
ir::Expr recast(const ir::Type& type, const ir::Expr& value) {
  if (type == value.type() || (type.is_integer() && value.type().is_integer()))
    return convert(type, value);
  const auto* inner = as_call(value, ir::Intrinsic::BitCast);
  if (inner != nullptr) return recast(type, inner->arguments.front());
  return call(type, ir::Intrinsic::BitCast, {value}, {}, {type});
}

ir::Expr computable(const ir::Expr& cell) { return cell.type().is_half() ? from_half(cell) : cell; }

ir::Expr bits_of(const ir::Expr& value) { return recast(unsigned_like(value.type()), value); }

// Unsigned, and no narrower than `type` or than int.
ir::Expr widened(const ir::Type& type, const ir::Expr& bits) {
  return convert(type.element_bytes() > 4 ? unsigned_like(type) : ir::unsigned_type, bits);
}

ir::Expr shifted(BinaryOp op, const ir::Expr& bits, const ir::Expr& bytes) {
  if (ir::constant_value(bytes) == 0) return bits;
  return ir::binary(op, bits, convert(ir::int_type, scaled(bytes, byte_bits)));
}

// The scalar of `type` that starts so many bytes into `whole`.
ir::Expr piece_of(const ir::Expr& whole, const ir::Expr& bytes, const ir::Type& type) {
  if (type.element_bytes() == whole.type().element_bytes()) return recast(type, whole);
  const ir::Expr bits = shifted(BinaryOp::ShiftRight, widened(whole.type(), bits_of(whole)), bytes);
  return recast(type, convert(unsigned_like(type), bits));
}

ir::Expr with_piece(const ir::Expr& whole, const ir::Expr& bytes, const ir::Expr& piece) {
  const auto placed = [&](const ir::Expr& bits) {
    return shifted(BinaryOp::ShiftLeft, widened(whole.type(), bits), bytes);
  };
  const int64_t ones = (int64_t{1} << (byte_bits * piece.type().element_bytes())) - 1;
  const ir::Expr mask = placed(ir::constant(unsigned_like(piece.type()), ones));
  const ir::Expr rest = ir::binary(BinaryOp::BitAnd, widened(whole.type(), bits_of(whole)),
                                   ir::unary(ir::UnaryOp::Complement, mask));
  const ir::Expr bits = ir::binary(BinaryOp::BitOr, rest, placed(bits_of(piece)));
  return recast(whole.type(), convert(unsigned_like(whole.type()), bits));
}

}  // namespace

bool Translator::has_plain_bits(Type type) {
  return (type->isRealType() && !type->isBooleanType()) || half_of(type);
}

// One with a single member is a struct.
bool Translator::is_union(Type type) {
  if (!type->isUnionType()) return false;
  const clang::RecordDecl* record = type->getAsRecordDecl()->getDefinition();
  return record == nullptr || !llvm::hasSingleElement(record->fields());
}

bool Translator::holds_union(Type type) {
  llvm::SetVector<const clang::RecordDecl*> records;  // Each once, however often it is nested.
  const auto add = [&](Type it) {
    const clang::RecordDecl* record = it->getBaseElementTypeUnsafe()->getAsRecordDecl();
    if (record != nullptr && record->getDefinition() != nullptr)
      records.insert(record->getDefinition());
  };
  add(type);
  size_t done = 0;
  while (done < records.size()) {
    const clang::RecordDecl* record = records[done++];
    if (is_union(Type(record->getTypeForDecl(), 0))) return true;
    for (const clang::FieldDecl* field : record->fields()) add(field->getType());
    if (const auto* derived = dyn_cast<clang::CXXRecordDecl>(record)) {
      for (const clang::CXXBaseSpecifier& base : derived->bases()) add(base.getType());
    }
  }
  return false;
}

// The bytes from `first` on, as a `type`.
Place Translator::punned(const Place& first, Type type) {
  const ir::Expr zero = ir::constant(ir::index_type, 0);
  Pun pun{first, zero, type};
  if (const Pun* earlier = object<Pun>(first.var)) {
    pun = {earlier->first, builder_.snapshot(bytes_into(*earlier, first), "offset"), type};
  } else if (has_plain_bits(first.type)) {
    pun.first = pinned(first, "bytes");
  } else {
    refuse("pointer-use", first.where,
           "only integers, floats and doubles can be seen as another type",
           "declare the pointer with the type that it is accessed as");
  }
  return {new_object(pun, type, first.where).var, zero, type, first.where};
}

// A union lies in unsigned cells as wide as its alignment.
Translator::Type Translator::union_cell(Type type, Where where) const {
  const Type cell = context_.getIntTypeForBitwidth(context_.getTypeAlign(type), /*Signed=*/0);
  if (cell.isNull() || bytes_of(cell) > ir::index_type.element_bytes())
    refuse("unsupported-type", where, "a union may be aligned to 8 bytes at most");
  return cell;
}

Translator::Type Translator::union_cells(Type type, Where where) const {
  return context_.getConstantArrayType(union_cell(type, where),
                                       llvm::APInt(64, bytes_of(type) / unit_of(type)), nullptr,
                                       clang::ArraySizeModifier::Normal, 0);
}

Place Translator::new_union(const std::string& name, Type type, Where where) {
  const Type cell = union_cell(type, where);
  const bool is_single = bytes_of(type) == bytes_of(cell);
  Place cells = new_local(name, is_single ? cell : union_cells(type, where), where);
  zero(cells);  // Setting one member reads the bytes around it.
  cells.type = cell;
  return punned(cells, type);
}

// The same union, as a Pun.
Place Translator::open_union(const Place& whole) {
  if (object<Pun>(whole.var) != nullptr) return whole;
  auto* records = object<Records>(whole.var);
  if (records == nullptr) {
    refuse("unsupported-type", whole.where,
           "only one member can be used of a union that is neither local nor in an array",
           "pass the member that is in use");
  }
  const Type cell = union_cell(whole.type, whole.where);
  return punned({view_of(*records, cell_of(cell, whole.where)), whole.subscript, cell, whole.where},
                whole.type);
}

Place Translator::cells_of_union(const Place& whole) {
  Place cells = open_union(whole);
  cells.type = union_cells(whole.type, whole.where);
  return cells;
}

ir::Expr Translator::bytes_into(const Pun& pun, const Place& place) const {
  return combine_offsets(BinaryOp::Add, pun.offset, scaled(place.subscript, unit_of(place.type)));
}

// The cells that hold a punned scalar, and how many bytes into the first one it starts.
std::pair<std::vector<Place>, ir::Expr> Translator::cells_under(const Place& place) {
  const Pun pun = *object<Pun>(place.var);
  if (!has_plain_bits(place.type)) {
    refuse("pointer-use", place.where, "bytes can be seen only as integers, floats and doubles");
  }
  const int64_t size = bytes_of(place.type);
  const int64_t unit = bytes_of(pun.first.type);
  const ir::Expr bytes = bytes_into(pun, place);
  const auto known = ir::constant_value(bytes);
  const auto steps = exactly_divided(bytes, std::min(size, unit));
  if (!steps) refuse("pointer-use", place.where, "this may lie across the elements that hold it");
  const Place first = pun.first.named_at(place.where);
  if (!first.subscript) {
    if (known.value_or(0) < 0 || known.value_or(0) + size > unit)
      refuse("pointer-use", place.where, "this reaches past the variable that holds it");
    return {{first}, bytes};
  }
  if (size >= unit) {
    std::vector<Place> cells;
    cells.reserve(size / unit);
    for (int64_t at = 0; at < size / unit; ++at)
      cells.push_back(
          nth(first, combine_offsets(BinaryOp::Add, *steps, ir::constant(ir::index_type, at))));
    return {cells, ir::constant(ir::index_type, 0)};
  }
  const auto with = [&](BinaryOp op, int64_t number) {
    return ir::simplify(ir::binary(op, bytes, ir::constant(ir::index_type, number)));
  };
  return {{nth(first, with(BinaryOp::ShiftRight, std::countr_zero<uint64_t>(unit)))},
          with(BinaryOp::BitAnd, unit - 1)};
}

// As it lies in memory.
ir::Expr Translator::read_cell(const Place& cell) {
  const std::optional<ir::Scalar> half = half_of(cell.type);
  return half ? to_half(*half, read(cell)) : read(cell);
}

ir::Expr Translator::read_punned(const Place& place) {
  const auto [cells, start] = cells_under(place);
  const ir::Type type{half_of(place.type).value_or(scalar_of(place.type, place.where))};
  if (cells.size() == 1) return computable(piece_of(read_cell(cells.front()), start, type));
  ir::Expr bits;
  int64_t bytes = 0;
  for (const Place& cell : cells) {
    const ir::Expr piece = shifted(BinaryOp::ShiftLeft, widened(type, bits_of(read_cell(cell))),
                                   ir::constant(ir::index_type, bytes));
    bits = bits ? ir::binary(BinaryOp::BitOr, bits, piece) : piece;
    bytes += bytes_of(cell.type);
  }
  return computable(recast(type, convert(unsigned_like(type), bits)));
}

void Translator::write_punned(const Place& place, const ir::Expr& value) {
  const bool is_split = bytes_of(place.type) > bytes_of(object<Pun>(place.var)->first.type);
  // The first store could change what the value or the subscript reads.
  const auto [cells, start] = cells_under(is_split ? pinned(place, "target") : place);
  ir::Expr stored = storable(type_of(place.type, place.where), value, place.where);
  if (const auto half = half_of(place.type)) stored = to_half(*half, value);
  if (is_split) stored = builder_.snapshot(stored, "stored");
  int64_t bytes = 0;
  for (const Place& cell : cells) {
    const ir::Type type{half_of(cell.type).value_or(scalar_of(cell.type, cell.where))};
    write(cell, computable(bytes_of(place.type) < bytes_of(cell.type)
                               ? with_piece(read_cell(cell), start, stored)
                               : piece_of(stored, ir::constant(ir::index_type, bytes), type)));
    bytes += bytes_of(cell.type);
  }
}

}  // namespace heddle::frontend
