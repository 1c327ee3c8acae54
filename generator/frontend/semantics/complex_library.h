// Complex arithmetic and <complex.h>, on pairs of reals.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "ir/expr.h"

namespace heddle::frontend {

// A real number has no `imag`, which is not the same as a zero: that would spread NaNs.
struct Complex {
  ir::Expr real, imag;
};

// Gives a value a name, so that it can be repeated.
using Namer = std::function<ir::Expr(const ir::Expr&)>;

Complex with_imaginary_part(const Complex& number);

// `op` is Add, Sub, Mul or Div. The operands have one type of float.
Complex complex_arithmetic(ir::BinaryOp op, const Complex& left, const Complex& right,
                           const Namer& named);

// `name` has no "__builtin_".
bool is_complex_function(std::string_view name);

Complex complex_call(std::string_view name, const std::vector<Complex>& arguments,
                     const Namer& named);

}  // namespace heddle::frontend
