// Leaves sweeps only reductions that go into variables and may be regrouped.
//
//   team i: reduce add s[0], x[i]   =>  s_terms = -0; team i: reduce add s_terms, x[i]
//                                       if s_terms is not -0: s[0] += s_terms
//
//   team i: m = m > x[i] ? m : x[i] =>  team i: reduce last_greatest m, x[i]; note any NaN
//                                       if there was one: the loop again, in order
#pragma once

#include <optional>

#include "ir/names.h"

namespace heddle {

// Only the first of those, for the sweeps atop the body.
ir::Block with_results_in_variables(const ir::Block& body, ir::Names& names);

// Nothing if a loop would have to run again and cannot.
std::optional<ir::Block> with_plain_reductions(const ir::Block& body, ir::Names& names);

// The sweep as a serial loop, with no effect but each Reduce into the cell of `reduce`.
ir::Stmt with_only(const ir::Stmt& sweep, const ir::Reduce& reduce);
// The same, as one thread would run it.
ir::Block only_updates_of(const ir::Stmt& sweep, const ir::Reduce& reduce);

}  // namespace heddle
