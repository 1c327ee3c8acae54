#pragma once

#include <optional>

#include "generator/analysis/integers/polynomial.h"

namespace heddle {

// The terms of a subscript that one counter moves.
struct Course {
  ir::Var counter;
  Polynomial terms;
  std::optional<Polynomial> stride;  // Where all steps are alike.

  Course(const Polynomial& index, ir::Var moved);

  // Each factor that the counter moves is written once, times all that multiplies it.
  ir::Expr at(const ir::Expr& value) const;
  ir::Expr over(const ir::Expr& steps) const { return (*stride * Polynomial(steps)).to_expr(); }
  bool is_contiguous() const { return stride && (*stride == 1 || *stride == -1); }
};

}  // namespace heddle
