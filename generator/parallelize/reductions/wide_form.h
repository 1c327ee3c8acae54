// A float sum or product in a form that no grouping takes out of range: a sum of terms that are
// scaled down, or for a product the sum of the logarithms beside the sign.
#pragma once

#include <vector>

#include "ir/names.h"

namespace heddle {

// Heads the code that follows a partial result out of range.
inline constexpr const char* range_comment =
    "Partial results may leave the range where the C's do not.";

// The operation for partial results, which must show afterwards whether any left the range.
ir::ReduceOp telling_op(ir::ReduceOp op);

// Whether a result of that operation shows that none did.
ir::Expr stayed_in_range(ir::ReduceOp op, const ir::Expr& result);

class WideForm {
 public:
  WideForm(const ir::Reduce& reduce, ir::Names& names);

  // One for each variable of the form, which takes `term` in.
  std::vector<ir::Reduce> updates(const ir::Expr& term) const;

  // Declares the variables, as if there were no term.
  ir::Block start() const;

  // The ordinary value of `first` with all the terms.
  ir::Expr result(const ir::Expr& first) const;

 private:
  ir::Type type_;
  ir::Var sum_, signs_;  // Only a product has the second.
};

}  // namespace heddle
