// The structs of templates/ whose fields the IR reads, and those that intrinsics take or give.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ir/expr.h"

namespace heddle::ir {

namespace records {
inline const Type dim3 = record_named("dim3");
inline const Type span = record_named("heddle::Span");
inline const Type sections = record_named("heddle::Sections");
inline const Type rehearsal = record_named("heddle::Rehearsal");
inline const Type axis = record_named("heddle::Axis");
inline const Type grid = record_named("heddle::Grid");
inline const Type workgroup = record_named("heddle::Workgroup");
// An instance of a template, whose fields have the types of the call that made it.
inline const Type deduced = record_named("auto");
}  // namespace records

// Nothing where the record has no such field.
std::optional<Type> type_of_field(const Type& record, std::string_view name);

Expr field(const Expr& record, std::string name);

}  // namespace heddle::ir
