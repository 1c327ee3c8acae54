#include "generator/parallelize/dots/multipliers.h"

#include <algorithm>
#include <array>
#include <string>

#include "generator/analysis/integers/polynomial.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/parallelize/reductions/updates.h"
#include "ir/internal_error.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

const Binary* as_product(const Expr& expr) {
  const auto* it = expr.as<Binary>();
  return it && it->op == BinaryOp::Mul ? it : nullptr;
}

// Spelled out, so that the instruction does not depend on the compiler's flags.
Expr fused_multiply_add(const Dot& dot, const DotInstructions& /*dots*/) {
  const Type& type = dot.accumulator.type;
  const auto* sum = dot.update.as<Binary>();
  if (!type.is_float() || !sum || (sum->op != BinaryOp::Add && sum->op != BinaryOp::Sub)) return {};
  const bool product_comes_first = sum->op == BinaryOp::Add && sum->right == dot.accumulator;
  const Binary* product = as_product(product_comes_first ? sum->left : sum->right);
  if (!product) return {};
  const Expr factor =
      sum->op == BinaryOp::Sub ? unary(UnaryOp::Negate, product->left) : product->left;
  return call(type, Intrinsic::Fma,
              {factor, product->right, product_comes_first ? sum->right : sum->left});
}

// The operand that `factor` is, widened to int, if its cells are evenly spaced along the sum.
const DotOperand* as_operand(const Expr& factor, const Dot& dot) {
  const Cast* widened = factor.as<Cast>();
  const auto found = std::ranges::find_if(dot.operands, [&](const DotOperand& it) {
    return widened && widened->operand == it.value && it.value.type.is_integer() &&
           it.cell.as<Load>() &&
           Polynomial(it.cell.as<Load>()->subscripts.front()).slope(dot.counter);
  });
  return found == dot.operands.end() ? nullptr : &*found;
}

bool can_multiply(const Type& wide, const Type& narrow, const DotInstructions& dots) {
  const bool signs_agree = wide.is_signed() == narrow.is_signed();
  if (wide.element_bytes() == 1) return signs_agree ? dots.bytes : dots.mixed_bytes;
  return narrow.element_bytes() == 1 ? dots.shorts_by_bytes : signs_agree && dots.shorts;
}

// Products of cells that are at most 4 / Steps bytes wide, added with wrap-around.
template <int Steps>
Expr packed_products(const Dot& dot, const DotInstructions& dots) {
  const auto reduce = as_reduction(dot);
  if (!reduce || reduce->op != ReduceOp::Add || dot.operands.size() != 2) return {};
  const Expr& term = reduce->values.front();
  if (term.type() != unsigned_type || dot.accumulator.type.element_bytes() != 4) return {};
  const Binary* product = as_product(term.as<Cast>() ? term.as<Cast>()->operand : term);
  const DotOperand* wide = product ? as_operand(product->left, dot) : nullptr;
  const DotOperand* narrow = product ? as_operand(product->right, dot) : nullptr;
  if (!wide || !narrow || wide == narrow) return {};
  if (narrow->value.type.element_bytes() > 1) std::swap(wide, narrow);
  if (wide->value.type.element_bytes() * Steps != 4 ||
      narrow->value.type.element_bytes() * Steps > 4)
    return {};
  if (!can_multiply(wide->value.type, narrow->value.type, dots)) return {};
  return call(dot.accumulator.type, Intrinsic::DotWords,
              {wide->value, narrow->value, dot.accumulator}, {},
              {wide->value.type, narrow->value.type});
}

Expr as_written(const Dot& dot, const DotInstructions& /*dots*/) { return dot.update; }

struct Entry {
  std::string_view name;
  int steps;
  bool fuses;
  Expr (*build)(const Dot&,
                const DotInstructions&);  // Gives nothing for a Dot that it does not fit.
};

constexpr std::array table = {
    Entry{"fma", 1, true, fused_multiply_add}, Entry{"dot4", 4, false, packed_products<4>},
    Entry{"dot2", 2, false, packed_products<2>}, Entry{"scalar", 1, false, as_written}};

}  // namespace

Atom multiplier_for(const Dot& dot, bool strict_fp, const DotInstructions& dots) {
  for (const auto& [name, steps, fuses, build] : table) {
    if (fuses && strict_fp) continue;
    if (const Expr update = build(dot, dots)) return {name, update, steps};
  }
  throw InternalError("no multiplier fits a dot");
}

std::optional<Reduce> as_reduction(const Dot& dot) {
  const Var cell{dot.accumulator.name, pointer_to(dot.accumulator.type.scalar)};
  const std::vector<Expr> first = {constant(index_type, 0)};
  const Expr value = substitute(dot.update, {{cell.name, load(cell, first)}});
  auto reduce = as_update(make(Store{cell, first, value}), dot.counter);
  if (!reduce || is_selection(reduce->op) || uses(reduce->values.front(), cell)) return {};
  if (reduce->values.front().type().element_bytes() != cell.type.element_bytes()) return {};
  reduce->cells = {dot.accumulator};
  return reduce;
}

}  // namespace heddle
