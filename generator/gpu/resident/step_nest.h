// The nests that a resident kernel can run in its steps, and what each costs.
#pragma once

#include <optional>
#include <string>

#include "generator/analysis/nest.h"
#include "ir/names.h"

namespace heddle {

// The body of one parallel loop around one sweep. A block takes a strip of neighbouring iterations,
// and all its threads share their sweeps.
struct Strip {
  ir::Block head;  // Up to the last store before the sweep.
  ir::Block lets;  // The rest before the sweep.
  ir::Stmt sweep;
  ir::Block tail;
};

// The nest with its sweep marked, if it has the form of a Strip.
Nest with_strips(const Nest& nest, bool strict_fp, ir::Names& names);

// Of a nest that with_strips has marked.
std::optional<Strip> strip_of(const Nest& nest);

// Empty if a group can run the nest, which may have no parallel loop.
std::string why_no_step(const Nest& nest);

// For the launcher: about how many coalesced accesses would take as long as the nest.
ir::Expr work_of(const Nest& nest);

// An upper bound on the trips of the nest's loops[at], which is positive where the nest is run.
ir::Expr extent_of(const Nest& nest, size_t at);

}  // namespace heddle
