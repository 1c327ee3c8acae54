#include "generator/analysis/term_sizes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "generator/analysis/reduce_ops.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int count_bits = 56;  // No loop ends that has more terms.
constexpr int half_bits = 16;

// A finite value's magnitude is below 2^bits.
struct Size {
  int bits = 0;
  bool is_nonnegative = false;
};

Size any_of_type(const Type& type) {
  if (type.scalar == Scalar::F32) return {std::numeric_limits<float>::max_exponent};
  if (type.scalar == Scalar::F64) return {std::numeric_limits<double>::max_exponent};
  return {type.element_bytes() * 8, !type.is_signed()};
}

Size either(Size a, Size b) {
  return {std::max(a.bits, b.bits), a.is_nonnegative && b.is_nonnegative};
}

class SizeFinder {
 public:
  SizeFinder(const Block& code, const Reduce& like) : like_(like), assigned_(assigned_vars(code)) {}

  void walk(const Block& block) {
    for (const Stmt& stmt : block) {
      const auto* reduce = stmt.as<Reduce>();
      if (reduce && reduce->cells == like_.cells) take(reduce->values.front());
      const auto* declare = stmt.as<Declare>();
      if (declare) std::erase_if(known_, [&](auto& it) { return uses(it.first, declare->var); });
      if (declare && declare->value && !assigned_.contains(declare->var.name))
        known_.emplace_back(declare->var, of(declare->value));
      if (const auto* store = stmt.as<Store>()) {
        const Size stored = of(store->value);
        const Expr cell = load(store->array, store->subscripts);
        forget_cells();
        if (!uses_any(cell, assigned_)) known_.emplace_back(cell, stored);
      }
      for (const Block* body : bodies_of(stmt)) {
        const bool stores = contains_stmt<Store>({stmt});
        if (stores) forget_cells();
        walk(*body);
        if (stores) forget_cells();
      }
    }
  }

  TermSizes sizes;

 private:
  void take(const Expr& term) {
    const Size size = of(term);
    sizes.are_small &= size.bits + count_bits <= any_of_type(term.type()).bits;
    sizes.are_nonnegative &= size.is_nonnegative;
  }

  void forget_cells() {
    std::erase_if(known_, [](const auto& it) { return it.first.template as<Load>(); });
  }

  Size of(const Expr& value) const {
    const Size any = any_of_type(value.type());
    if (!value.type().is_float()) return any;
    const auto known = std::ranges::find(known_, value, &std::pair<Expr, Size>::first);
    const Size size = known != known_.end() ? known->second : by_form(value, any);
    return {std::min(size.bits, any.bits), size.is_nonnegative};
  }

  Size by_form(const Expr& value, Size any) const {
    if (const auto* it = value.as<FloatConst>())
      return {std::isnormal(it->value) ? std::ilogb(it->value) + 1 : 0, it->value >= 0};
    if (const auto* it = value.as<Cast>())
      return it->operand.type().scalar == Scalar::F16 ? Size{half_bits} : of(it->operand);
    if (const auto* it = value.as<Unary>()) return {of(it->operand).bits};
    if (const auto* it = value.as<Select>()) return either(of(it->if_true), of(it->if_false));
    if (const auto* it = value.as<Call>()) return of_call(*it, any);
    const auto* it = value.as<Binary>();
    if (!it) return any;
    const Size a = of(it->left);
    const Size b = of(it->right);
    const bool neither_negative = a.is_nonnegative && b.is_nonnegative;
    switch (it->op) {
      case BinaryOp::Add: return {std::max(a.bits, b.bits) + 1, neither_negative};
      case BinaryOp::Sub: return {std::max(a.bits, b.bits) + 1};
      case BinaryOp::Mul: return {a.bits + b.bits, neither_negative || it->left == it->right};
      default:
        return {it->right.as<FloatConst>() && b.bits > 0 ? a.bits : any.bits, neither_negative};
    }
  }

  Size of_call(const Call& it, Size any) const {
    switch (it.intrinsic) {
      using enum Intrinsic;
      case Fabs: return {of(it.arguments.front()).bits, true};
      case Sqrt:
        return {std::max(of(it.arguments.front()).bits / 2 + 1, 0), true};
        // clang-format off
      case Sin: case Cos: case Tanh: case Erf: return {1};
      case Log: case Log2: case Log10: case Log1p: return {half_bits};
      case Exp: case Exp2: case Hypot: return {any.bits, true};
      // clang-format on
      default: return {any.bits};
    }
  }

  const Reduce& like_;
  VarSet assigned_;
  std::vector<std::pair<Expr, Size>> known_;  // Variables, and the cell that was stored last.
};

}  // namespace

TermSizes sizes_of_terms(const Block& code, const Reduce& like) {
  SizeFinder finder(code, like);
  finder.walk(code);
  return finder.sizes;
}

bool may_leave_range(const Block& code, const Reduce& reduce, const Expr& start) {
  // A product of normals is a part of one that is checked already.
  if (!regroups_floats(reduce) || reduce.op == ReduceOp::MultiplyNormals) return false;
  if (reduce.op != ReduceOp::Add) return true;
  // Each term is then the difference of two values of the narrower type.
  if (reduce.values.front().type() != read_cell(reduce.cells.front()).type()) return false;
  const TermSizes sizes = sizes_of_terms(code, reduce);
  const auto* first = start.as<FloatConst>();
  return !sizes.are_small && !(sizes.are_nonnegative && first && first->value >= 0);
}

}  // namespace heddle
