// A report is a statement that tells the runtime of one cell that the C touches.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/program.h"
#include "ir/uses.h"

namespace heddle::footprint {

enum class Touch : uint8_t { Read, Write };

struct Report {
  Touch touch{};
  ir::Expr region, pointer, subscript;
  bool is_certain = true;  // Otherwise the C may leave the cell alone, and it may not exist.

  bool same_cell(const Report& other) const {
    return pointer == other.pointer && subscript == other.subscript;
  }
};

ir::Stmt to_stmt(const Report& report, const ir::SourceLocation& location);
std::optional<Report> as_report(const ir::Stmt& stmt);

// The Load that `expr` is, if it reads the caller's memory and not a local array.
const ir::Load* as_memory_load(const ir::Expr& expr);
bool loads_memory(const ir::Expr& expr);

// Variables and local arrays that the block declares, assigns or stores to.
ir::VarSet changed_vars(const ir::Block& block);

// Whether a Break or a Return may end the loop.
bool may_end_early(const ir::ForLoop& loop);

// Puts a report before each access to the caller's memory, under the conditions of that access,
// and drops the stores. Loads stay in place, for slice() to choose from.
ir::Block report_accesses(const ir::Block& body, const ir::Var& region);

// Stands for a load that the C may not make.
ir::Expr possible_peek(const ir::Load& cell, const ir::Var& region);

// Tells the runtime that no hulls can be had.
ir::Stmt give_up(const ir::Var& region);

// Turns the loads from the caller's memory into calls of the runtime.
ir::Block loads_to_peeks(const ir::Block& body, const ir::Var& region);

// `body`, after it has told the runtime which of its arrays are the function's constant tables.
ir::Block naming_tables(const ir::Function& function, const ir::Var& region, ir::Block body);

}  // namespace heddle::footprint
