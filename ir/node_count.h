#pragma once

#include "ir/rewrite.h"

namespace heddle::ir {

// The expression nodes in an Expr or a Block. One that is shared counts at each use.
template <typename Tree>
int node_count(const Tree& tree) {
  int nodes = 0;
  visit_exprs(tree, [&](const Expr&) { ++nodes; });
  return nodes;
}

}  // namespace heddle::ir
