// A nest that is planned for its interior, and runs its own body on the border.
//
//   parallel i < n: y[i] = x[max(i - 1, 0)]
//     =>  parallel i < n: if i >= 1: y[i] = x[i - 1] else: y[i] = x[max(i - 1, 0)]
//
// That is right as it stands. A rewrite that gives a thread several iterations makes the test once
// for them all.
#pragma once

#include <optional>

#include "generator/analysis/nest.h"
#include "ir/plan.h"
#include "ir/rewrite.h"

namespace heddle {

struct BorderedNest {
  Nest whole, interior;

  // Of a planned kernel. Without a border, both are the nest.
  static BorderedNest of(const Nest& nest, const ir::Plan& plan);

  // With the interior along the outermost `axes`, if more of its accesses are certain and regular.
  static std::optional<BorderedNest> found_in(const Nest& nest, size_t axes);

  // The nest for a kernel, whose plan learns where the interior lies.
  Nest joined(ir::Plan& plan) const;

  bool has_border() const;

  // Whether the interior holds the iterations from `first` up to `past`, along the outermost
  // `axes`. A counter that these do not name stands for its own iteration, which must be one of the
  // nest's.
  ir::Expr holds(size_t axes, const ir::Substitution& first = {},
                 const ir::Substitution& past = {}) const;
};

}  // namespace heddle
