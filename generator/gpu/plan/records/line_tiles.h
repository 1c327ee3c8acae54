// Tiles that hold records as lines: runs of neighbouring cells, which move as whole words or
// vectors at any alignment, since each line lies in the tile as it does in memory.
#pragma once

#include "generator/analysis/integers/polynomial.h"
#include "generator/gpu/plan/candidate.h"
#include "generator/gpu/plan/records/inner_loops.h"

namespace heddle {

// The cells from one iteration's record to the next, where the launcher knows that.
std::optional<Polynomial> stride_of(const ir::Stream& record, const ir::Var& counter,
                                    const Domain& domain);

// Whether a tile counts such an axis from its last iteration, so that its cells rise.
bool falls(const Polynomial& stride);

// The cells of a record that lie in one word, or in the widest of its fields.
int word_cells(const ir::Stream& record, const Target& target);

// The cells between lines of `run` cells in the stream's tile, and the most that this can be.
ir::Expr pitch_of(const ir::Stream& stream, const ir::Expr& run, const Polynomial& stride,
                  ir::Block& launcher, const KernelSite& site);
int most_pitch(const ir::Stream& stream, int run);

// Gives the stream's tile room for lines that take so many cells, however they are aligned.
void reserve(ir::Stream& stream, int cells, const Target& target);

// What so many cells take of shared memory, with their marks.
int tile_bytes(const ir::Stream& stream, int cells);

// For the launcher: that no arrays are one whose loads a tile would part from their stores.
std::vector<ir::Expr> exclude_in_place(const Candidate& it, const InnerLoops& inner,
                                       const ir::Kernel& kernel);

}  // namespace heddle
