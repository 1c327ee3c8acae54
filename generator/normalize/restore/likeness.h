// Compares copies of code that differ in how they spell their subscripts and name their variables.
#pragma once

#include <functional>
#include <optional>

#include "generator/analysis/integers/index_facts.h"
#include "generator/analysis/integers/polynomial.h"
#include "ir/stmt.h"

namespace heddle {

bool are_alike(const ir::Expr& one, const ir::Expr& other);
bool are_alike(const ir::Block& one, const ir::Block& other);

// With variables replaced by their values, where the block changes nothing that those read. Unless
// arrays are `apart`, a store through any pointer may change a load.
ir::Block without_temporaries(const ir::Block& block, bool apart);

// Whether the operand is a subscript or a bound, whose terms may be put in any order.
bool is_index_in(const ir::Expr& whole, const ir::Expr& operand);
bool is_index_in(const ir::Stmt& whole, const ir::Expr& operand);

// Whether the value depends on `var` other than through the cells that it loads.
bool counts_with(const ir::Expr& expr, const ir::Var& var);

// Those of the loop's body.
SmallValues small_values_in(const ir::ForLoop& loop, const IndexFacts& facts);

// With every index that depends on `var` multiplied out, so that what cancels is gone. So are other
// integers and their comparisons, where that cannot overflow.
ir::Block multiplied_out(const ir::Block& block, const ir::Var& var, const SmallValues& small);

// Nothing unless `divisor` is one term, which divides every term of `value`.
std::optional<Polynomial> exact_quotient(const Polynomial& value, const Polynomial& divisor);

// Calls `visitor` with the array and the subscript of each load and store that has just one.
void visit_cells(const ir::Block& block,
                 const std::function<void(const ir::Var&, const ir::Expr&)>& visitor);

}  // namespace heddle
