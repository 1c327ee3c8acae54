// Tells whether code only gathers values into a variable, so that it comes to the same whether one
// thread runs all of it, or several run parts and combine their results.
//
//   s = s + x[i] * y[i];   if (x[i] > top) top = x[i];     but not:  s = 2 * s + x[i];   y[i] = s
#pragma once

#include "ir/uses.h"

namespace heddle::frontend {

struct Accumulator {
  ir::Var target;     // A variable, or an array whose cells each gather.
  ir::BinaryOp op{};  // Add, Mul, Min, Max, And, Or, or one on bits.
  // What may be set along with a new minimum or maximum, such as its position.
  ir::VarSet followers;
  bool may_be_read = false;  // As in a scan.
};

bool only_accumulates(const ir::Block& block, const Accumulator& accumulator);

// Whether a value that is combined twice counts once.
bool is_idempotent(ir::BinaryOp op);

ir::Expr without_casts(ir::Expr value);

// Where all that the block does to the variable is `flag = 1`, makes that `flag = flag | 1`.
ir::Block with_flag_gathered(const ir::Block& block, const ir::Var& flag, ir::BinaryOp op);

}  // namespace heddle::frontend
