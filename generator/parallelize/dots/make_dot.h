#pragma once

#include <variant>

#include "generator/analysis/nest.h"
#include "ir/names.h"

namespace heddle {

struct DotNest {
  Nest nest;  // Rectangular. Its two innermost loops are the rows and the columns.
  // The launcher must test this. It shows that the C reads the first and last cells of each operand
  // that is copied without its guard, so that all between exist.
  ir::Expr condition;
  ir::Expr has_reuse;  // False with one row or one column, whose sums are those of any other nest.
};

using Refusal = const char*;

// The nest with the one loop in its body as a Dot.
std::variant<DotNest, Refusal> make_dot(const Nest& nest, ir::Names& names);

}  // namespace heddle
