// Counts a loop whose step is known only at run time.
//
//   while i < n { body }           for i_trip in 0L .. (n - i + s - 1L) / max(s, 1L) {
//   next { i = i + s }       =>      let i = i_begin + i_trip * s; body }
//
// A loop that ends cannot step a signed counter away from its bound, so s is positive if it runs.
// An unsigned counter may wrap, so the original stays for values that are not small.
#pragma once

#include <optional>

#include "generator/normalize/invariance.h"
#include "ir/names.h"

namespace heddle {

// `changes` are those of the loop, a While.
std::optional<ir::Block> count_strided(const ir::Stmt& stmt, const Changes& changes,
                                       ir::Names& names);

}  // namespace heddle
