#pragma once

#include <algorithm>
#include <vector>

#include "ir/expr.h"

namespace heddle {

// Adds the operands of a chain of And, in order, but for those that `all` has.
inline void add_conjuncts(const ir::Expr& condition, std::vector<ir::Expr>& all) {
  if (const auto* it = condition.as<ir::Binary>(); it && it->op == ir::BinaryOp::And) {
    add_conjuncts(it->left, all);
    add_conjuncts(it->right, all);
  } else if (std::ranges::count(all, condition) == 0) {
    all.push_back(condition);
  }
}

}  // namespace heddle
