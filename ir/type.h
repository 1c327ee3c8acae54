#pragma once

#include <cstdint>
#include <string>

namespace heddle::ir {

// F16 and BF16 are only stored and converted: arithmetic on them is done in F32.
// clang-format off
enum class Scalar : uint8_t {
  Void, Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64,
};
// clang-format on

enum class Form : uint8_t {
  Value,
  Pointer,  // To a flat run of scalars in the caller's memory.
  Vector,   // `size` scalars that move as one; its lanes are loaded and stored like cells.
  Array,    // Made by Allocate, with `size` dimensions.
  Record,   // A helper's struct; see records.h.
};

struct Type {
  Scalar scalar = Scalar::Void;
  Form form = Form::Value;
  int size = 0;
  bool read_only = false;  // Of a pointer's target.
  std::string record;

  bool operator==(const Type&) const = default;

  bool is_value() const { return form == Form::Value; }
  bool is_pointer() const { return form == Form::Pointer; }
  bool is_bool() const { return is_value() && scalar == Scalar::Bool; }
  bool is_float() const { return is_value() && scalar >= Scalar::F32; }
  bool is_half() const { return is_value() && (scalar == Scalar::F16 || scalar == Scalar::BF16); }
  bool is_integer() const { return is_value() && scalar >= Scalar::I8 && scalar <= Scalar::U64; }
  bool is_signed() const;  // Only integers are.
  Type element() const { return {scalar}; }
  int element_bytes() const;
};

inline const Type void_type{Scalar::Void};
inline const Type bool_type{Scalar::Bool};
inline const Type int_type{Scalar::I32};
inline const Type unsigned_type{Scalar::U32};
inline const Type index_type{Scalar::I64};  // Of subscripts into pointers, and of loop counters.

Type pointer_to(Scalar scalar, bool read_only = false);
Type vector_of(Scalar scalar, int lanes);
Type array_of(Scalar scalar, int dimensions);
Type record_named(std::string name);

// Whether every value of the integer or bool type `from` is also one of the integer type `to`.
bool holds_all_values(const Type& to, const Type& from);

// `value` converted to an integer or bool type as C converts it. A U64 keeps its bit pattern.
int64_t wrap_to(const Type& type, int64_t value);

}  // namespace heddle::ir
