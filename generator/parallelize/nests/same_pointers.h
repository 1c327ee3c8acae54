#pragma once

#include <optional>
#include <vector>

#include "generator/parallelize/nests/parallel_nests.h"
#include "ir/uses.h"

namespace heddle {

// The condition under which `input`, which the nests only read, may be the very array that they
// write as `output`: equal pointers, and equal pitches where they have their own. Nothing if
// working in place would break the schedule, as it does for a transpose.
//
// Later passes rely on what is required here. In each nest, either all loads of `input` come before
// the first store to `output`, or a serial loop moves every such store.
std::optional<ir::Expr> in_place_condition(const ParallelNests& schedule, const ir::Var& input,
                                           const ir::Var& output);

// Of a condition that in_place_condition gave: its two arrays, and the block as if it held.
ir::Var input_of(const ir::Expr& in_place);
ir::Var output_of(const ir::Expr& in_place);
ir::Block as_if(const ir::Expr& in_place, const ir::Block& block);

// Under any of a kernel's conditions: whether two arrays may be one, and which the block may
// change.
bool may_be_one(const ir::Var& a, const ir::Var& b, const std::vector<ir::Expr>& in_place);
ir::VarSet changing_arrays(const ir::Block& block, const std::vector<ir::Expr>& in_place);

}  // namespace heddle
