// Keeps a regrouped float sum or product from overflowing or underflowing where the C does not.
//
//   team i: reduce add s, x[i]    =>    team i: reduce add s, x[i]
//                                       if s is not finite:
//                                         seldom i: the sum in its wide form
//                                         if that is finite: the loop in order
//
// The wide form comes first since a team shares it, and it settles the common case: a NaN or an
// infinity among the terms. A loop that overwrites its terms cannot run again, so it keeps the wide
// form beside the plain one.
#pragma once

#include <vector>

#include "ir/names.h"
#include "ir/uses.h"

namespace heddle {

struct CheckedSweep {
  ir::Block before;
  ir::Stmt sweep;
  ir::Block after;
};

// `earlier` are the statements before the loop `sweep`. Arrays in `unsteady` may not hold, right
// after it, what it read from them.
CheckedSweep check_range(const ir::Stmt& sweep, const ir::Block& earlier,
                         const ir::VarSet& unsteady, ir::Names& names);

// For each sweep of a nest's body. `in_place` is the kernel's.
ir::Block with_range_checks(const ir::Block& body, const std::vector<ir::Expr>& in_place,
                            ir::Names& names);

}  // namespace heddle
