// Scatter-adds, as find_reductions.h leaves them: heddle::atomic_add(&array[subscript], amount).
#pragma once

#include <map>
#include <optional>
#include <string>

#include "generator/analysis/integers/ranges.h"
#include "ir/stmt.h"

namespace heddle {

struct ScatterAdd {
  ir::Var array;
  ir::Expr subscript, amount;
};
std::optional<ScatterAdd> as_scatter_add(const ir::Stmt& stmt);

// `cell` is an Address.
ir::Stmt atomic_add(const ir::Expr& cell, const ir::Expr& amount,
                    const ir::SourceLocation& location = {});

// As a load and a store, for a cell that no other thread touches.
ir::Stmt without_atomic(const ScatterAdd& add, const ir::SourceLocation& location = {});

// The body of a kernel, for one thread.
ir::Block on_one_thread(const ir::Block& body);

// All the adds into one array.
struct Scatter {
  ir::Var array;
  Range reach;  // Of their subscripts.
};
std::map<std::string, Scatter> scatters_in(const ir::Block& body);  // By the array's name.

}  // namespace heddle
