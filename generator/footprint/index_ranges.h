// Replaces the replay of an index array by the least and the greatest of its values.
//
//   for i in [0, n): read x[at[i]]    =>    for v in [least(at), greatest(at)]: read x[v]
//
// That is exact if the subscript is monotonic in the index and depends on nothing else. Otherwise
// the index is taken to have any value of its range in any iteration, and the cells are possible.
#pragma once

#include <optional>

#include "generator/footprint/shorten_loops.h"
#include "generator/footprint/speculation.h"

namespace heddle::footprint {

struct Shortcut {
  ir::Expr condition;  // Where it fails, the loop must be followed as it is.
  ir::Block code;
  bool is_exact = true;
};

struct Workshop {
  ir::Var region;
  ir::Names& names;
  Shortener& shortener;
  Speculation speculation;
};

// Takes a loop that stands alone and has one report, and the loop with all its reports. The
// shortcut's cost is fixed.
std::optional<Shortcut> over_index_ranges(const ir::Stmt& loop, const ir::Stmt& whole,
                                          Workshop& workshop);

// Joins rows that follow one another, as in a sparse matrix. The shortcut is still to be shortened.
//
//   for j in [b, e): for k in [start[j], start[j + 1]): ..    =>    for k in [start[b], start[e]):
//   ..
std::optional<Shortcut> with_rows_joined(const ir::Stmt& loop, Workshop& workshop);

}  // namespace heddle::footprint
