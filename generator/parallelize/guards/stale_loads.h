// A test that runs ahead of a loop reads memory as it is before the loop. Where arrays overlap, a
// cell may be stale: the C overwrites it before it reads it. To follow such a value could fault or
// never end, so the test must not.
#pragma once

#include <functional>
#include <optional>

#include "ir/names.h"
#include "ir/uses.h"

namespace heddle {

// Whether C lets a store through one pointer give its value to a load through the other.
bool may_alias(const ir::Var& one, const ir::Var& other);

// Whether the array's values pick cells for `code` to load, may end a While of it, or divide. Loads
// from `harmless` arrays do not count.
bool steers(const ir::Var& array, const ir::Block& code, const ir::VarSet& harmless = {});

// Gives the test under which a cell must not be loaded, if it has one, and what to run then.
using Doubter = std::function<std::optional<ir::IfThenElse>(const ir::Var&, const ir::Expr&)>;

// Has a doubted load end its iteration of the nearest Parallel loop. Nothing if there is none.
std::optional<ir::Block> stopping_in_doubt(const ir::Block& code, const Doubter& doubt,
                                           ir::Names& names);

}  // namespace heddle
