// A nest that is planned for its interior, and runs its own body on the border.
//
//   parallel i < n: y[i] = x[max(i - 1, 0)]
//     =>  parallel i < n: if i >= 1: y[i] = x[i - 1] else: y[i] = x[max(i - 1, 0)]
//
// That is right as it stands. A rewrite that gives a thread several iterations makes the test once
// for them all.
#pragma once

#include "generator/analysis/nest.h"
#include "ir/plan.h"
#include "ir/rewrite.h"

namespace heddle {

struct BorderedNest {
  Nest whole, interior;
  bool keeps_column_borders = false;  // The interior still has those of the innermost loop.

  // Of a planned kernel. Without a border, both are the nest.
  static BorderedNest of(const Nest& nest, const ir::Plan& plan);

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
