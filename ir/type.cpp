#include "ir/type.h"

#include <array>
#include <utility>

namespace heddle::ir {

bool Type::is_signed() const {
  return is_value() && (scalar == Scalar::I8 || scalar == Scalar::I16 || scalar == Scalar::I32 ||
                        scalar == Scalar::I64);
}

int Type::element_bytes() const {
  // In the order of Scalar.
  constexpr std::array bytes = {0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
  return bytes[static_cast<size_t>(scalar)];
}

Type pointer_to(Scalar scalar, bool read_only) {
  return {.scalar = scalar, .form = Form::Pointer, .read_only = read_only};
}

Type vector_of(Scalar scalar, int lanes) { return {scalar, Form::Vector, lanes}; }

Type array_of(Scalar scalar, int dimensions) { return {scalar, Form::Array, dimensions}; }

Type record_named(std::string name) { return {.form = Form::Record, .record = std::move(name)}; }

bool holds_all_values(const Type& to, const Type& from) {
  if (!to.is_integer()) return false;
  if (from.is_bool() || from == to) return true;
  return from.is_integer() && to.element_bytes() > from.element_bytes() &&
         (to.is_signed() || !from.is_signed());
}

int64_t wrap_to(const Type& type, int64_t value) {
  switch (type.scalar) {
    case Scalar::Bool: return value != 0 ? 1 : 0;
    case Scalar::I8: return static_cast<int8_t>(value);
    case Scalar::U8: return static_cast<uint8_t>(value);
    case Scalar::I16: return static_cast<int16_t>(value);
    case Scalar::U16: return static_cast<uint16_t>(value);
    case Scalar::I32: return static_cast<int32_t>(value);
    case Scalar::U32: return static_cast<uint32_t>(value);
    default: return value;
  }
}

}  // namespace heddle::ir
