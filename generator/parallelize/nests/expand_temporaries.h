// Gives each iteration of a nest its own copy of a temporary, in scratch memory. The work that
// fills the temporary and the work that reads it can then become nests of their own.
//
//   for r                                      for r
//     for p: t[p] = dot(a[r], c[p])      =>      for p: t_all[r][p] = dot(a[r], c[p])
//     for p: a[r][p] = t[p]                      for p: a[r][p] = t_all[r][p]
//                                              for p: t[p] = t_all[last][p]
//
// A temporary is a variable or local array that the nest's deepest loops fill, or an array of the
// caller's that each iteration refills (analysis/refills.h). That one gets the last copy back.
#pragma once

#include <vector>

#include "generator/parallelize/nests/scratch_plan.h"
#include "ir/names.h"

namespace heddle {

struct Expansion {
  ir::Block nest;
  ScratchPlan scratch;                  // Empty if there was no temporary.
  ir::Block first_values, last_values;  // Loops to run before the nest, and after it.
  ir::VarSet refilled;
};

// Only the caller's arrays. `nest` is a ForLoop.
Expansion expand_refilled(const ir::Stmt& nest, ir::Names& names);

// Loops of at most `short_trips` iterations do not count as depth.
Expansion expand_temporaries(const ir::Block& nest, int64_t short_trips, ir::Names& names);

}  // namespace heddle
