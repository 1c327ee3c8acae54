#include "generator/lower/multipliers.h"

#include <array>

#include "ir/internal_error.h"

namespace heddle {
namespace {

using namespace ir;

const Binary* as_product(const Expr& expr) {
  const auto* it = expr.as<Binary>();
  return it && it->op == BinaryOp::Mul ? it : nullptr;
}

// Spelled out, so that the instruction does not depend on the compiler's flags.
Expr fused_multiply_add(const Dot& dot) {
  const Type& type = dot.accumulator.type;
  const auto* sum = dot.update.as<Binary>();
  if (!type.is_float() || !sum || (sum->op != BinaryOp::Add && sum->op != BinaryOp::Sub)) return {};
  const bool product_comes_first = sum->op == BinaryOp::Add && sum->right == dot.accumulator;
  const Binary* product = as_product(product_comes_first ? sum->left : sum->right);
  if (!product) return {};
  const Expr factor =
      sum->op == BinaryOp::Sub ? unary(UnaryOp::Negate, product->left) : product->left;
  return call(type, type.scalar == Scalar::F32 ? "fmaf" : "fma",
              {factor, product->right, product_comes_first ? sum->right : sum->left});
}

Expr as_written(const Dot& dot) { return dot.update; }

struct Entry {
  std::string_view name;
  bool fuses;
  Expr (*build)(const Dot&);  // Gives nothing for a Dot that it does not fit.
};

constexpr std::array table = {Entry{"fma", true, fused_multiply_add},
                              Entry{"scalar", false, as_written}};

}  // namespace

Multiplier multiplier_for(const Dot& dot, bool strict_fp) {
  for (const auto& [name, fuses, build] : table) {
    if (fuses && strict_fp) continue;
    if (const Expr update = build(dot)) return {name, update};
  }
  throw InternalError("no multiplier fits a dot");
}

}  // namespace heddle
