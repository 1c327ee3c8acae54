#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/integers/domain.h"

namespace heddle {

// Parallel loops directly inside one another, and what the innermost of them runs.
struct Nest {
  std::vector<ir::ForLoop> loops;  // Outermost first, without their bodies.
  ir::Block body;

  ir::Block to_block() const;

  // Whether no loop's bounds depend on another's counter.
  bool is_rectangular() const;

  // Makes loops[at] the innermost. No loop inside it may have bounds that depend on it.
  void move_innermost(size_t at);
};

// The parallel loops at the top of `block`, which may be none.
Nest nest_of(const ir::Block& block);

// The counter by which a reduction in the block ranks iterations, if one does. That loop alone may
// then be parallel, and it must run forwards.
ir::Expr ranking_counter(const ir::Block& block);

ir::Expr trip_count(const ir::ForLoop& loop);

// How deep the block's loops go, without those of at most `short_trips` iterations.
int long_loop_depth(const ir::Block& block, int64_t short_trips);

// An upper bound on the trips of loops[at], for the launcher. `region` holds the loops.
std::optional<Polynomial> most_trips(const std::vector<ir::ForLoop>& loops, size_t at,
                                     const ir::Block& region);

}  // namespace heddle
