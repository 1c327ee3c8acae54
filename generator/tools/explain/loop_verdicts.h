// Follows each loop of the normal form through the passes that decide who runs it.
//
// A loop is known by its counter, since a parallel one has lost its place in the source. Where the
// passes leave it in order without a word, the analyses that they use are asked why.
#pragma once

#include <vector>

#include "generator/tools/explain/report.h"
#include "ir/program.h"

namespace heddle::explain {

// One function, after some of the passes. A target that lacks a pass leaves its block empty.
struct Stages {
  ir::Function normal;
  ir::Block formed;    // Kernels and their guards.
  ir::Block promoted;  // Accumulators are variables.
  ir::Block swept;     // Dots and teams, and what the target runs on one thread after all.
  ir::Block filled;    // The loops of a CPU's vectors.
  std::vector<Diagnostic> said;
};

// Outermost first. Fills in what the IR can tell of each.
std::vector<LoopReport> loop_verdicts(const Stages& stages, bool strict_fp);

}  // namespace heddle::explain
