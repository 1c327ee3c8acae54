// Whether the form of a float sum's terms shows that no grouping of them overflows sooner than the
// C's.
#pragma once

#include "ir/stmt.h"

namespace heddle {

struct TermSizes {
  bool are_small = true;  // So far below the type's range that no number of them fills it.
  bool are_nonnegative = true;
};

// Of the values that `code` gives each Reduce into the cells of `like`.
TermSizes sizes_of_terms(const ir::Block& code, const ir::Reduce& like);

// Whether a partial result of `reduce` may leave its type's range where the C's running value does
// not. `start` is that value before `code`, if it is known.
bool may_leave_range(const ir::Block& code, const ir::Reduce& reduce, const ir::Expr& start = {});

}  // namespace heddle
