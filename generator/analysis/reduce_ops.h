// What the operations of Reduce mean, as plain expressions and statements.
#pragma once

#include <functional>
#include <vector>

#include "ir/stmt.h"

namespace heddle {

// Whether one iteration's values win.
bool is_selection(ir::ReduceOp op);
// Whether a NaN wins and then loses to any value, so that iterations cannot be regrouped.
bool restarts_at_nan(ir::ReduceOp op);
// The selection that such an operation is where it meets no NaN. Any other stays.
ir::ReduceOp without_restart(ir::ReduceOp op);
bool seeks_greatest(ir::ReduceOp op);
bool last_wins_ties(ir::ReduceOp op);

// Whether it can show which of several iterations with equal keys wins. In a sweep the loops rank
// the iterations, unless a constant `order` ranks them all alike.
bool ties_matter(const ir::Reduce& reduce);

// An Add with two cells (sum, shift) and two values (weight, power) adds weight * exp(power) to
// sum * exp(shift). The shift follows the greatest power, so nothing overflows.
bool is_scaled_sum(const ir::Reduce& reduce);
ir::Expr lowest_shift(const ir::Type& type);  // Finite, so that a power of -inf adds nothing.

// Whether taking its values in another order would round differently.
bool regroups_floats(const ir::Reduce& reduce);
// Integers are combined unsigned, since a regrouped sum may overflow where the C's does not.
ir::Type regrouping_type(const ir::Type& type);

// The value that changes nothing. In a selection, that is the one which beats no other.
ir::Expr identity_of(ir::ReduceOp op, const ir::Type& type);
// False only where taking `value` in is sure to change nothing.
ir::Expr differs_from_identity(ir::ReduceOp op, const ir::Expr& value);

ir::Expr combined(ir::ReduceOp op, const ir::Expr& a, const ir::Expr& b);

// Compares as C does, with narrow values widened first.
ir::Expr compare(ir::BinaryOp op, const ir::Expr& a, const ir::Expr& b);
ir::Expr beats(ir::ReduceOp op, const ir::Expr& key, const ir::Expr& holder, bool or_ties);
// Whether `key` displaces `holder`, where the two may have come in any order.
ir::Expr outranks(ir::ReduceOp op, const ir::Expr& key, const ir::Expr& holder,
                  const ir::Expr& wins_a_tie);
// Of an operation that restarts at a NaN: whether the C's test keeps the held value.
ir::Expr keeps(ir::ReduceOp op, const ir::Expr& held, const ir::Expr& later);

const ir::Var& holder_of(const ir::Expr& cell);  // The variable, or the array of an Address.
ir::Expr read_cell(const ir::Expr& cell);
ir::Stmt write_cell(const ir::Expr& cell, const ir::Expr& value);
ir::Block write_cells(const ir::Reduce& reduce);

// For one thread that meets the iterations in the C's order.
ir::Block in_sequence(const ir::Reduce& reduce);
// The same for every Reduce in the block, with its sweeps as serial loops.
ir::Block in_sequence(const ir::Block& block);

// The first Reduce into each set of cells that outlives the block.
std::vector<ir::Reduce> reductions_out_of(const ir::Block& block);

// Whether one of those is a selection.
bool has_selection(const ir::Block& block);

// Replaces each Reduce into the cells of `like`.
ir::Block rewrite_reduces(const ir::Block& block, const ir::Reduce& like,
                          const std::function<ir::Block(const ir::Reduce&)>& rewriter);

}  // namespace heddle
