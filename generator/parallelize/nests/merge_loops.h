// Merges any two parallel loops along which every array runs straight on from row to row.
//
//   parallel i < m: parallel j < n: y[i * n + j] = 0    =>    parallel j < m * n: y[j] = 0
//
// The counters may appear only in subscripts. The launcher has already found both loops non-empty.
#pragma once

#include "generator/analysis/nest.h"
#include "generator/support/pass.h"

namespace heddle {

// Makes one loop of two that run as one, of which the outer has `rows` trips.
void merge_pair(Nest& nest, size_t outer_at, size_t inner_at, const ir::Expr& rows);

ir::Program merge_loops(ir::Program program, const PassContext& context);

}  // namespace heddle
