// Bit-fields and the members of packed structs, which are reached through their bytes.
#include <fmt/core.h>
#include <llvm/Support/MathExtras.h>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {
namespace {

// To the right where `count` is negative.
ir::Expr moved_up(const ir::Expr& bits, int64_t count) {
  if (count == 0) return bits;
  return ir::binary(count > 0 ? BinaryOp::ShiftLeft : BinaryOp::ShiftRight, bits,
                    ir::constant(ir::int_type, count > 0 ? count : -count));
}

ir::Expr masked(const ir::Expr& bits, uint64_t mask) {
  return ir::binary(BinaryOp::BitAnd, bits, ir::constant(bits.type(), static_cast<int64_t>(mask)));
}

ir::Type word_for(const BitField& field) {
  return {field.width > 32 ? ir::Scalar::U64 : ir::Scalar::U32};
}

}  // namespace

// The first byte of a part. No other view of the struct has the bytes of such a part.
Place Translator::bytes_of_record(const Place& whole, const Part& part) {
  ir::Var bytes = whole.var;
  if (auto* records = object<Records>(whole.var); records != nullptr && records->origin) {
    bytes = view_of(*records, ir::Scalar::U8);
  } else if (object<Pun>(whole.var) == nullptr) {
    refuse("unsupported-type", whole.where,
           fmt::format("'{}' is a bit-field or is packed, in a table, a local array or a single "
                       "struct of the caller's",
                       part.name),
           "use a plain member, or pass the structs as an array");
  }
  return {bytes,
          combine_offsets(BinaryOp::Add, scaled(whole.subscript, unit_of(whole.type)),
                          ir::constant(ir::index_type, part.offset)),
          context_.UnsignedCharTy, whole.where};
}

Place Translator::new_bit_field(const std::string& name, const Part& part, Where where) {
  const int64_t width = cast<clang::FieldDecl>(part.declaration)->getBitWidthValue(context_);
  const Type cell = width > 32 ? context_.UnsignedLongLongTy : context_.UnsignedIntTy;
  return new_object(BitField{{new_scalar(name, cell, {}, where)}, 0, width}, part.type, where);
}

Place Translator::bit_field_of(const Place& whole, const Part& part) {
  const auto& field = *cast<clang::FieldDecl>(part.declaration);
  BitField it{.start = static_cast<int64_t>(context_.getFieldOffset(&field) % 8),
              .width = field.getBitWidthValue(context_)};
  const Place record = is_union(whole.type) ? open_union(whole) : whole;
  const Place first = pinned(bytes_of_record(record, part), part.name);
  for (int64_t byte = 0; 8 * byte < it.start + it.width; ++byte)
    it.cells.push_back(nth(first, ir::constant(ir::index_type, byte)));
  return new_object(it, part.type, whole.where);
}

ir::Expr Translator::read_bit_field(const Place& place) {
  const BitField field = *object<BitField>(place.var);
  const ir::Type type = type_of(place.type, place.where);
  const ir::Type word = word_for(field);
  if (field.width > 8 * bytes_of(place.type))
    refuse("unsupported-type", place.where, "this bit-field is wider than its type");
  if (!context_.getLangOpts().CPlusPlus && !type.is_signed() && field.width > 32 &&
      field.width < 64) {
    refuse("unsupported-type", place.where,
           "C compilers disagree about arithmetic on an unsigned bit-field of 33 to 63 bits",
           "mask a uint64_t instead");
  }
  ir::Expr bits;
  int64_t at = -field.start;
  for (const Place& cell : field.cells) {
    const ir::Expr piece = moved_up(convert(word, read(cell.named_at(place.where))), at);
    bits = bits ? ir::binary(BinaryOp::BitOr, bits, piece) : piece;
    at += 8;
  }
  if (!type.is_signed()) return convert(type, masked(bits, llvm::maxUIntN(field.width)));
  const int64_t spare = int64_t{8} * word.element_bytes() - field.width;
  const ir::Type signed_word = field.width > 32 ? ir::index_type : ir::int_type;
  return convert(type, moved_up(convert(signed_word, moved_up(bits, spare)), -spare));
}

void Translator::write_bit_field(const Place& place, const ir::Expr& value) {
  const BitField field = *object<BitField>(place.var);
  const ir::Type word = word_for(field);
  ir::Expr bits = convert(word, storable(type_of(place.type, place.where), value, place.where));
  if (!field.cells.front().subscript) {
    write(field.cells.front(), bits);
    return;
  }
  if (field.cells.size() > 1) bits = builder_.snapshot(bits, "stored");
  const uint64_t ones = llvm::maxUIntN(field.width);
  int64_t at = field.start;
  for (const Place& cell : field.cells) {
    const uint64_t own = (at > 0 ? ones << at : ones >> -at) & UINT8_MAX;
    ir::Expr byte = moved_up(bits, at);
    if (own != UINT8_MAX) {
      byte = ir::binary(BinaryOp::BitOr, masked(convert(word, read(cell)), own ^ UINT8_MAX),
                        masked(byte, own));
    }
    write(cell.named_at(place.where), byte);
    at -= 8;
  }
}

}  // namespace heddle::frontend
