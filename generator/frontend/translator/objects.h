// What a name in the source can stand for, beyond the variables and arrays that the IR has.
//
// Each such Object has a handle: a Var of Form::Record that never reaches a statement. A pointer to
// an object is an Address of its handle, so that it travels through expressions like any other.
#pragma once

#include <clang/AST/Decl.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ir/expr.h"

namespace heddle::frontend {

// An lvalue: a cell of an array or, with no subscript, a variable or an object. In an array of
// structs, the subscript counts in units of the alignment of `type`.
struct Place {
  ir::Var var;
  ir::Expr subscript;
  clang::QualType type;
  clang::SourceLocation where;

  Place named_at(clang::SourceLocation use) const { return {var, subscript, type, use}; }
};

// A base or a field of a struct. A vector or a span has two parts: its data, and its size.
struct Part {
  std::string name;
  clang::QualType type;
  int64_t offset = 0;  // In bytes.
  const clang::Decl* declaration = nullptr;
};

// A constant, or a pointer that keeps its first value.
struct Fixed {
  ir::Expr value;
  const clang::VarDecl* variable = nullptr;
};

// A pointer variable that stays within the array that it is first pointed at.
struct Cursor {
  ir::Var position;
  std::optional<ir::Var> array;
  bool is_single = false;  // It points at a variable or an object, and has no position.
};

// A local struct. A part whose type has no meaning on the device is missing.
struct Fields {
  std::vector<std::optional<Place>> parts;
};

// A scalar, pointer or struct of the caller's, which becomes parameters as far as it is used.
struct Outer {
  const clang::VarDecl* root = nullptr;  // Null for `this`.
  clang::QualType type;
  std::string name;
  std::string text;          // Names it at the call site,
  std::string guard;         // provided that this holds there.
  std::vector<size_t> path;  // Which part of which part of the root it is.
  std::string pointer;       // The text of the pointer whose target it is.
  bool is_indirect = false;  // It lies behind a pointer or a reference.
  bool is_computed = false;  // `text` is no lvalue.
  bool is_untyped = false;   // `text` sees a struct as bytes, since its members are private.
  bool points_to_many = false;
  // For `text` to give the number `heddle_value`, a caller sets the first of these to the second.
  std::string source, source_value;
  std::vector<std::string> reads;  // Addresses behind pointers, which `text` and `guard` read.

  std::string guarded(const std::string& value) const {
    return guard.empty() ? value : "(" + guard + " ? " + value + " : 0)";
  }

  bool is_restrict() const { return type.isRestrictQualified() && path.empty() && !is_indirect; }

  // Of a text that reads this one's value.
  std::vector<std::string> reads_for_value() const {
    std::vector<std::string> all = reads;
    if (!guard.empty() && !is_computed) all.push_back(guarded("&" + text));
    return all;
  }

  using Key = std::pair<const clang::VarDecl*, std::string>;
  Key key() const { return {root, text}; }
};

// An array of structs, seen as one array for each type of scalar, all from its first byte.
struct Records {
  std::string name;
  std::map<ir::Scalar, ir::Var> views;
  std::optional<Outer> origin;  // Nothing for a local array.
  // What its pointers lead to, by their type and the words that each takes. See rows.cpp.
  std::map<std::pair<std::string, int>, ir::Var> rows;
  std::string table, first_view;  // Of such rows: as Parameter::view_of and rows_of.
};

// The bytes of a scalar variable or an array, seen as other types. A subscript counts from
// `offset`.
struct Pun {
  Place first;
  ir::Expr offset;       // In bytes.
  clang::QualType type;  // What they were first seen as.
};

// `width` bits of some unsigned cells, from bit `start` of the first.
struct BitField {
  std::vector<Place> cells;
  int64_t start = 0, width = 0;
};

// What the nth call of malloc or its like gives, until a cast tells the type of the elements.
struct Untyped {
  size_t number = 0;
};

using Object = std::variant<Fixed, Cursor, Fields, Outer, Records, Pun, BitField, Untyped>;

}  // namespace heddle::frontend
