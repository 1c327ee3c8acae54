// Renames many variables in one walk, in functions that have no Dot or Kernel yet.
#pragma once

#include <functional>

#include "ir/program.h"

namespace heddle {

using VarRewriter = std::function<ir::Var(const ir::Var&)>;

// Variables that are read, and arrays that are loaded from or pointed into.
ir::Expr map_reads(const ir::Expr& expr, const VarRewriter& rewriter);

// The same in a statement's operands and the array of a Store, but not in its bodies.
ir::Stmt map_reads(const ir::Stmt& stmt, const VarRewriter& rewriter);

// Numbers namesakes in the order of their declarations, so that no two share a name.
ir::Function with_unique_names(ir::Function function);

}  // namespace heddle
