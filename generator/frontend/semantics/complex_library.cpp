#include "generator/frontend/semantics/complex_library.h"

#include <algorithm>
#include <array>
#include <limits>

#include "generator/frontend/semantics/operations.h"
#include "ir/intrinsics.h"

namespace heddle::frontend {
namespace {

using namespace std::string_view_literals;
using enum ir::BinaryOp;
using ir::Intrinsic;

constexpr std::array functions{"creal"sv, "cimag"sv, "conj"sv,  "cproj"sv, "cabs"sv, "carg"sv,
                               "cexp"sv,  "clog"sv,  "cpow"sv,  "csqrt"sv, "csin"sv, "ccos"sv,
                               "ctan"sv,  "csinh"sv, "ccosh"sv, "ctanh"sv};

std::string_view in_double(std::string_view name) {
  return name.ends_with('f') ? name.substr(0, name.size() - 1) : name;
}

Complex named_parts(const Complex& number, const Namer& named) {
  return {named(number.real), number.imag ? named(number.imag) : ir::Expr()};
}

// Calls a helper once for each part.
Complex both_parts(Intrinsic helper, const std::vector<ir::Expr>& arguments,
                   const std::vector<ir::Expr>& options = {}) {
  const auto part = [&](int which) {
    std::vector<ir::Expr> constants = options;
    constants.insert(constants.begin(), ir::constant(ir::int_type, which));
    return ir::call(arguments.front().type(), helper, arguments, constants);
  };
  return {part(0), part(1)};
}

Complex product(const Complex& left, const Complex& right, const Namer& named) {
  const auto& [a, b] = left;
  const auto& [c, d] = right;
  if (!b) return {ir::binary(Mul, a, c), ir::binary(Mul, a, d)};
  if (!d) return {ir::binary(Mul, a, c), ir::binary(Mul, b, c)};
  const ir::Expr x = named(ir::binary(Sub, ir::binary(Mul, a, c), ir::binary(Mul, b, d)));
  const ir::Expr y = named(ir::binary(Add, ir::binary(Mul, a, d), ir::binary(Mul, b, c)));
  const ir::Expr is_lost = ir::all_of({ir::binary(NotEqual, x, x), ir::binary(NotEqual, y, y)});
  const Complex infinite = both_parts(Intrinsic::InfiniteProduct, {a, b, c, d});
  return {ir::select(is_lost, infinite.real, x), ir::select(is_lost, infinite.imag, y)};
}

Complex projection(const Complex& z) {
  const ir::Type& type = z.real.type();
  const ir::Expr infinity = ir::float_constant(type, std::numeric_limits<double>::infinity());
  const auto is_infinite = [&](const ir::Expr& it) {
    return ir::binary(Equal, ir::call(type, Intrinsic::Fabs, {it}), infinity);
  };
  const ir::Expr is_far = ir::binary(Or, is_infinite(z.real), is_infinite(z.imag));
  const ir::Expr zero = ir::call(type, Intrinsic::Copysign, {ir::constant(type, 0), z.imag});
  return {ir::select(is_far, infinity, z.real), ir::select(is_far, zero, z.imag)};
}

}  // namespace

Complex with_imaginary_part(const Complex& number) {
  return {number.real, number.imag ? number.imag : ir::constant(number.real.type(), 0)};
}

Complex complex_arithmetic(ir::BinaryOp op, const Complex& left, const Complex& right,
                           const Namer& named) {
  if (op == Add || op == Sub) {
    const ir::Expr real = ir::binary(op, left.real, right.real);
    if (!right.imag) return {real, left.imag};
    if (!left.imag) return {real, op == Add ? right.imag : negate(right.imag)};
    return {real, ir::binary(op, left.imag, right.imag)};
  }
  const Complex first = named_parts(left, named);
  const Complex second = named_parts(right, named);
  if (!first.imag && !second.imag) return {ir::binary(op, first.real, second.real)};
  if (op == Mul) return product(first, second, named);
  if (!second.imag)
    return {ir::binary(Div, first.real, second.real), ir::binary(Div, first.imag, second.real)};
  return both_parts(Intrinsic::ComplexQuotient,
                    {first.real, with_imaginary_part(first).imag, second.real, second.imag});
}

bool is_complex_function(std::string_view name) {
  return std::ranges::find(functions, in_double(name)) != functions.end();
}

Complex complex_call(std::string_view name, const std::vector<Complex>& arguments,
                     const Namer& named) {
  name = in_double(name);
  const Complex& given = arguments.front();
  const ir::Type& type = given.real.type();
  if (name == "creal") return {given.real};
  if (name == "cimag") return {given.imag};
  if (name == "conj") return {given.real, negate(given.imag)};
  if (name == "cabs") return {ir::call(type, Intrinsic::Hypot, {given.real, given.imag})};
  if (name == "carg") return {ir::call(type, Intrinsic::Atan2, {given.imag, given.real})};
  const Complex z = named_parts(given, named);
  const auto of = [&](std::string_view other, const Complex& it) {
    return complex_call(other, {it}, named);
  };
  if (name == "cproj") return projection(z);
  if (name == "cexp") return both_parts(Intrinsic::ComplexExp, {z.real, z.imag});
  if (name == "csqrt") return both_parts(Intrinsic::ComplexSqrt, {z.real, z.imag});
  if (name == "ctanh") return both_parts(Intrinsic::ComplexTanh, {z.real, z.imag});
  if (name == "clog")
    return {ir::call(type, Intrinsic::LogOfModulus, {z.real, z.imag}), of("carg", z).real};
  if (name == "cpow")
    return of("cexp", complex_arithmetic(Mul, arguments.back(), of("clog", z), named));
  if (name == "csinh" || name == "ccosh") {
    return both_parts(Intrinsic::ComplexHyperbolic, {z.real, z.imag},
                      {ir::constant(ir::bool_type, name == "ccosh" ? 1 : 0)});
  }
  if (name == "ccos") return of("ccosh", {negate(z.imag), z.real});
  const Complex mirrored = of(name == "csin" ? "csinh" : "ctanh", {z.imag, z.real});
  return {mirrored.imag, mirrored.real};
}

}  // namespace heddle::frontend
