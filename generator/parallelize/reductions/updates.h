// Reads single statements as updates of a cell. What else touches the cell is not looked at.
#pragma once

#include <optional>

#include "ir/stmt.h"

namespace heddle {

// The statement as a Reduce, if it has the form of one. `order` ranks the iterations.
std::optional<ir::Reduce> as_update(const ir::Stmt& stmt, const ir::Expr& order);

// if value > cell: cell = value, with other cells that record the winner. Unlike in as_update,
// those values may be safe to work out for the winner alone.
std::optional<ir::Reduce> as_selection(const ir::IfThenElse& branch, const ir::Expr& order);

// Statements for `update`, which `stmt` makes. A chain of floats such as s + a - b gives one for
// each step, since a - b might overflow. `stmt` may also be an Assign.
ir::Block in_steps(const ir::Reduce& update, const ir::Stmt& stmt);

}  // namespace heddle
