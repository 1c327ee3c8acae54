// Rewrites a loop's updates of shared cells as statements that may run in any order.
//
//   s[0] += x[i]                               =>  reduce add s[0], x[i]
//   if x[i] > top[0]: top[0] = x[i]; at[0] = i =>  reduce greatest top[0], at[0] with x[i], i
//   bins[ids[i]] += 1                          =>  an atomic add
//
// An array is taken only if all of the loop's accesses to it are such updates, and those of one
// cell agree. Floats keep C's treatment of NaN and of signed zeros.
#pragma once

#include <optional>

#include "ir/names.h"
#include "ir/uses.h"

namespace heddle {

struct Reductions {
  ir::Stmt loop;
  ir::VarSet scattered_floats;  // Arrays whose sums now vary in order from run to run.
};

// Those that are stored to at subscripts which no stride describes.
ir::VarSet scattered_arrays(const ir::Block& region);

// Brings the updates of these arrays' cells to the forms that updates.h knows.
ir::Block with_plain_updates(const ir::Block& body, const ir::VarSet& arrays);

// Nothing if the ForLoop `loop` has no such updates. Arrays whose rows are `overlapping` count as
// scattered.
std::optional<Reductions> find_reductions(const ir::Stmt& loop, bool strict_fp, ir::Names& names,
                                          const ir::VarSet& overlapping = {});

// The same for just these arrays of one cell each. Nothing unless all of them are taken.
std::optional<ir::Stmt> find_reductions_into(const ir::Stmt& loop, const ir::VarSet& cells,
                                             bool strict_fp, ir::Names& names);

}  // namespace heddle
