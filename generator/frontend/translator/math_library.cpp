#include "generator/frontend/translator/math_library.h"

#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <utility>

#include "generator/frontend/translator/operations.h"

namespace heddle::frontend {
namespace {

using namespace std::string_view_literals;
using ir::BinaryOp;

const ir::Type float_type{ir::Scalar::F32};
const ir::Type double_type{ir::Scalar::F64};

// The double form. In a signature, the result comes first; 'r' is a real, 'i' an int, 'l' a long.
struct LibmFunction {
  std::string_view name;
  std::string_view signature = "rr";
};

// clang-format off
constexpr auto libm_functions = std::to_array<LibmFunction>({
    {"acos"}, {"acosh"}, {"asin"}, {"asinh"}, {"atan"}, {"atanh"}, {"cbrt"}, {"ceil"}, {"cos"},
    {"cosh"}, {"erf"}, {"erfc"}, {"exp"}, {"exp10"}, {"exp2"}, {"expm1"}, {"fabs"}, {"floor"},
    {"lgamma"}, {"log"}, {"log10"}, {"log1p"}, {"log2"}, {"logb"}, {"nearbyint"}, {"rint"},
    {"round"}, {"sin"}, {"sinh"}, {"sqrt"}, {"tan"}, {"tanh"}, {"tgamma"}, {"trunc"},
    {"atan2", "rrr"}, {"copysign", "rrr"}, {"fdim", "rrr"}, {"fmax", "rrr"}, {"fmin", "rrr"},
    {"fmod", "rrr"}, {"hypot", "rrr"}, {"nextafter", "rrr"}, {"pow", "rrr"}, {"remainder", "rrr"},
    {"fma", "rrrr"}, {"ldexp", "rri"}, {"scalbn", "rri"},
    {"llrint", "lr"}, {"llround", "lr"}, {"lrint", "lr"}, {"lround", "lr"},
});
// clang-format on

constexpr std::array absolute_values{"abs"sv, "labs"sv, "llabs"sv, "imaxabs"sv};
constexpr std::array classifiers{"isnan"sv, "isinf"sv, "isinf_sign"sv, "isfinite"sv, "signbit"sv};

template <typename Names>
bool is_among(const Names& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

const LibmFunction* find_libm_function(std::string_view name) {
  for (const LibmFunction& function : libm_functions) {
    if (name == function.name || name == std::string(function.name) + 'f') return &function;
  }
  return nullptr;
}

ir::Expr libm_call(const LibmFunction& function, bool is_single, std::vector<ir::Expr> arguments) {
  const auto type_of = [&](char letter) {
    if (letter == 'r') return is_single ? float_type : double_type;
    return letter == 'i' ? ir::int_type : ir::index_type;
  };
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = convert(type_of(function.signature[i + 1]), arguments[i]);
  }
  return ir::call(type_of(function.signature[0]),
                  std::string(function.name) + (is_single ? "f" : ""), std::move(arguments));
}

ir::Expr absolute_value(const ir::Expr& value) {
  if (value.type().is_float()) return libm_call({"fabs"}, value.type() == float_type, {value});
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
    return ir::less(
        libm_call({"copysign", "rrr"}, type == float_type, {ir::constant(type, 1), real}), zero);
  }
  ir::Expr is_infinite = ir::binary(BinaryOp::Equal, absolute_value(real), infinity);
  if (test == "isinf") return is_infinite;
  const ir::Expr sign = ir::select(ir::less(real, zero), ir::constant(ir::int_type, -1),
                                   ir::constant(ir::int_type, 1));
  return ir::select(is_infinite, sign, ir::constant(ir::int_type, 0));
}

}  // namespace

bool is_math_function(std::string_view name) {
  return find_libm_function(name) != nullptr || is_among(absolute_values, name) ||
         is_among(classifiers, name);
}

bool may_set_errno(std::string_view name) {
  constexpr std::array never{"asinh"sv, "atan"sv,  "cbrt"sv, "ceil"sv, "copysign"sv, "erf"sv,
                             "fabs"sv,  "floor"sv, "fma"sv,  "fmax"sv, "fmin"sv,     "nearbyint"sv,
                             "rint"sv,  "round"sv, "tanh"sv, "trunc"sv};
  const LibmFunction* function = find_libm_function(name);
  return function != nullptr && !is_among(never, function->name);
}

std::optional<ir::Expr> math_call(std::string_view name, const std::vector<ir::Expr>& arguments) {
  if (std::ranges::any_of(arguments, [](const ir::Expr& e) { return !e.type().is_value(); })) {
    return std::nullopt;
  }
  if (arguments.size() == 1 && is_among(absolute_values, name)) return absolute_value(arguments[0]);
  if (arguments.size() == 1 && is_among(classifiers, name)) return classify(name, arguments[0]);

  const LibmFunction* function = find_libm_function(name);
  if (function == nullptr || arguments.size() + 1 != function->signature.size()) {
    return std::nullopt;
  }
  bool all_single = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    all_single &= function->signature[i + 1] != 'r' || arguments[i].type() == float_type;
  }
  return libm_call(*function, all_single || name != function->name, arguments);
}

}  // namespace heddle::frontend
