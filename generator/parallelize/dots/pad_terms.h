// Has a dot add zeros for the terms that the C skips, so that its updates need no mask.
//
//   if inside: sum += x * w   =>   sum += (inside ? x : 0) * w
//                                  afterwards, if sum is NaN: the loops as written
//
// A zero times an infinity is NaN, and a zero added to -0 is +0. Nothing else can differ, and both
// show in the result, which is then worked out again.
#pragma once

#include <functional>

#include "generator/parallelize/dots/dot_terms.h"
#include "ir/names.h"

namespace heddle {

// Whether C leaves the value undefined for some contents of its cells.
bool may_be_undefined(const ir::Expr& expr);

// A factor of the update's term that `can_be_zero`, so that the term is then a zero or NaN. Null if
// there is none.
ir::Expr zeroing_factor(const ir::Assign& update,
                        const std::function<bool(const ir::Expr&)>& can_be_zero);

// What mends the padded sum, where `is_wanted`. `before` gains what that needs.
ir::Block check_of_padded(const Sum& sum, const ir::Expr& is_wanted, ir::Block& before,
                          ir::Names& names);

}  // namespace heddle
