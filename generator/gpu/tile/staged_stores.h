// Coalesces the stores of a thread that fills several neighbouring vectors, as with x, y, z fields.
//
//   store(&y[12 * thread], y_vec)  =>  store(&y_tile[12 * local], y_vec)
//                                      barrier
//                                      the block copies y_tile to y, a vector a thread at a time
//
// The stream must be stored whole and be its array's only stored one, and all of a block's threads
// must reach the barrier, so the nest has one loop.
#pragma once

#include "generator/gpu/tile/vector_sections.h"
#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

struct StagedStores {
  ir::Block before, after;  // Around the sections.
  VectorSections::Detours detours;
};

// `thread` numbers the grid's threads, each of which takes one of the sections' vectors.
StagedStores stage_stores(const VectorSections& sections, const ir::Var& thread, KernelSite& site);

}  // namespace heddle
