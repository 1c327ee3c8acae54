// Brings a region's parallel loops to the outside, by interchange, fusion and distribution.
//
//   for i                                  parallel i
//     for j: c[i][j] = 0                     parallel j
//     for p                         =>         c[i][j] = 0
//       f = a[i][p]                            for p
//       for j: c[i][j] += f * b[p][j]            f = a[i][p]; c[i][j] += f * b[p][j]
//
// Loops with equal bounds are taken out and one such loop is put around the whole. If that loop
// carries no dependence, all accesses to a cell share one iteration of it, where they keep their
// order, so the one test covers the interchange and the fusion too.
#pragma once

#include <vector>

#include "generator/analysis/dependences.h"
#include "generator/analysis/nest.h"
#include "ir/rewrite.h"

namespace heddle {

// The question that made one loop parallel, kept so that it can be asked again.
struct ParallelProof {
  ir::Block region;
  ir::Stmt loop;
  std::vector<ir::Expr> assumptions;
  bool is_promised = false;  // The loop stands where it was, and is Promised there.
  ir::Expr row_test;         // If set, the proof rests on it, as in RowsVerdict.
};

struct ParallelNests {
  std::vector<Nest> nests;  // To run one after another. Empty if no loop can come outermost.
  std::vector<ParallelProof> proofs;
  std::vector<ir::SourceLocation> promises;  // Loops that are parallel only by their pragma.
  ir::VarSet scattered_floats;               // As in Reductions.
  bool is_sliced = false;  // The nests come from slices of the region, which no proof spans.
  // Its parts keep the order of their own accesses, so one may work in place on what only it uses.
  bool has_whole_slices = false;
  ir::VarSet steering;  // Arrays that give the bounds of loops, and so may not work in place.

  void add(const ParallelNests& later);
};

// `region` assigns no variable from outside it, and is left only at its end. A promise is not
// taken against a certain conflict, unless the launcher's guard rules that out.
ParallelNests find_parallel_nests(const ir::Block& region, bool are_promises_proved = false);

// The same, also with loops whose rows the launcher must have tested.
ParallelNests find_nests_of_tested_rows(const ir::Block& region);

// The same, where a proof may be of the code's `model`, which touches the same cells.
ParallelNests find_nests_by_model(const ir::Block& region, const ir::BlockRewriter& model);

// The same without distribution: one nest, or none.
ParallelNests find_undivided_nest(const ir::Block& region);

}  // namespace heddle
