// Puts other cells, or variables, in the place of the cells that a block loads and stores, and the
// reverse. Addresses are left alone. Whether that keeps the block's meaning is the caller's
// question.
#pragma once

#include <functional>

#include "ir/stmt.h"

namespace heddle {

// Is given the cell of a load or of a store. Returns a Load or a variable, or nothing to keep it.
using CellRewriter = std::function<ir::Expr(const ir::Load&)>;
ir::Block rewrite_cells(const ir::Block& block, const CellRewriter& rewriter);

// Has the block use `other`, a Load or a variable, for `cell`, however its subscripts are spelled.
ir::Block redirect_cell(const ir::Block& block, const ir::Load& cell, const ir::Expr& other);

// The same for a new variable, which is declared where the block first mentions the cell, as it
// must. It starts as `initial`, if that is set, and is not stored back.
ir::Block with_cell_in_variable(const ir::Block& block, const ir::Load& cell, const ir::Var& value,
                                const ir::Expr& initial = {});

// The block with a cell of `array` in the place of `var`, which it then no longer declares.
ir::Block through_cell(const ir::Block& block, const ir::Var& var, const ir::Var& array,
                       const ir::Expr& subscript = ir::constant(ir::index_type, 0));

// The reverse, for an array of one cell, whose address the block may also reduce into. `var` is
// declared in the place of its Allocate or, as `initial` if that is set, before its first use.
ir::Block through_variable(const ir::Block& block, const ir::Var& array, const ir::Var& var,
                           const ir::Expr& initial);

}  // namespace heddle
