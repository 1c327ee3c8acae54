#include "ir/records.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/internal_error.h"

namespace heddle::ir {

std::optional<Type> type_of_field(const Type& record, std::string_view name) {
  struct Fields {
    Type record, type;
    std::vector<std::string_view> names;
  };
  static const std::vector<Fields> all = {
      {records::dim3, unsigned_type, {"x", "y", "z"}},
      {records::sections, index_type, {"head", "vectors", "edges"}},
      {records::span, {Scalar::U64}, {"begin"}},
      {records::rehearsal, index_type, {"first", "cells", "touches", "given", "faults"}},
      {records::axis, index_type, {"begin", "end"}},
      {records::grid, index_type, {"workgroups"}},
      {records::grid, int_type, {"threads"}},
      {records::workgroup, records::axis, {"x", "y", "z"}},
      {records::workgroup, index_type, {"number"}},
      {records::workgroup, int_type, {"thread"}},
  };
  for (const Fields& it : all) {
    if (it.record == record && std::ranges::count(it.names, name) != 0) return it.type;
  }
  return std::nullopt;
}

Expr field(const Expr& record, std::string name) {
  const std::optional<Type> type = type_of_field(record.type(), name);
  if (!type) throw InternalError(record.type().record + " has no field '" + name + "'");
  return field(*type, record, std::move(name));
}

}  // namespace heddle::ir
