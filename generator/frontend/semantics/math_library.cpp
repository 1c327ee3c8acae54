#include "generator/frontend/semantics/math_library.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "generator/frontend/semantics/complex_library.h"
#include "generator/frontend/semantics/operations.h"
#include "ir/intrinsics.h"

namespace heddle::frontend {
namespace {

using namespace std::string_view_literals;
using ir::BinaryOp;

const ir::Type float_type{ir::Scalar::F32};
const ir::Type double_type{ir::Scalar::F64};

constexpr std::array absolute_values{"abs"sv, "labs"sv, "llabs"sv, "imaxabs"sv};
constexpr std::array classifiers{"isnan"sv, "isinf"sv, "isinf_sign"sv, "isfinite"sv, "signbit"sv};
constexpr std::array splitters{"sincos"sv, "sincosf"sv, "frexp"sv, "frexpf"sv, "modf"sv, "modff"sv};

template <typename Names>
bool is_among(const Names& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_of_libm(std::string_view name) { return has(ir::intrinsic_spelled(name), ir::Trait::Libm); }

ir::Expr absolute_value(const ir::Expr& value) {
  if (value.type().is_float()) return call(value.type(), ir::Intrinsic::Fabs, {value});
  const ir::Expr number = promote(value);
  return ir::select(ir::less(number, ir::constant(number.type(), 0)), negate(number), number);
}

ir::Expr classify(std::string_view test, const ir::Expr& argument) {
  const ir::Expr real = argument.type().is_float() ? argument : convert(double_type, argument);
  const ir::Type& type = real.type();
  const ir::Expr zero = ir::constant(type, 0);
  const ir::Expr infinity = ir::float_constant(type, std::numeric_limits<double>::infinity());
  if (test == "isnan") return ir::binary(BinaryOp::NotEqual, real, real);
  if (test == "isfinite") return ir::less(absolute_value(real), infinity);
  if (test == "signbit") {
    return ir::less(call(type, ir::Intrinsic::Copysign, {ir::constant(type, 1), real}), zero);
  }
  ir::Expr is_infinite = ir::binary(BinaryOp::Equal, absolute_value(real), infinity);
  if (test == "isinf") return is_infinite;
  const ir::Expr sign = ir::select(ir::less(real, zero), ir::constant(ir::int_type, -1),
                                   ir::constant(ir::int_type, 1));
  return ir::select(is_infinite, sign, ir::constant(ir::int_type, 0));
}

}  // namespace

bool is_math_function(std::string_view name) {
  return is_of_libm(name) || is_among(absolute_values, name) || is_among(classifiers, name) ||
         has_two_results(name);
}

bool has_two_results(std::string_view name) { return is_among(splitters, name); }

bool may_set_errno(std::string_view name) {
  if (name.starts_with("sincos")) return has_two_results(name);
  if (is_complex_function(name))
    return !name.starts_with("creal") && !name.starts_with("cimag") && !name.starts_with("conj");
  return is_of_libm(name) && !has(ir::intrinsic_spelled(name), ir::Trait::KeepsErrno);
}

std::optional<ir::Expr> math_call(std::string_view name, const std::vector<ir::Expr>& arguments) {
  if (std::ranges::any_of(arguments, [](const ir::Expr& e) { return !e.type().is_value(); })) {
    return std::nullopt;
  }
  if (arguments.size() == 1 && is_among(absolute_values, name)) return absolute_value(arguments[0]);
  if (arguments.size() == 1 && is_among(classifiers, name)) return classify(name, arguments[0]);

  if (!is_of_libm(name)) return std::nullopt;
  const ir::Intrinsic function = ir::intrinsic_spelled(name);
  std::vector<ir::Type> types = libm_signature(function, float_type);
  if (arguments.size() + 1 != types.size()) return std::nullopt;
  bool all_single = true;
  for (size_t i = 0; i < arguments.size(); ++i)
    all_single &= types[i + 1] != float_type || arguments[i].type() == float_type;
  if (!all_single && name == spelling_of(function)) types = libm_signature(function, double_type);
  std::vector<ir::Expr> converted = arguments;
  for (size_t i = 0; i < arguments.size(); ++i) converted[i] = convert(types[i + 1], arguments[i]);
  return call(types.front(), function, std::move(converted));
}

}  // namespace heddle::frontend
