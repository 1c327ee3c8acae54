#include "generator/normalize/invariance.h"

#include <algorithm>

#include "generator/analysis/integers/index_math.h"
#include "ir/checks.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

bool may_trap(const Expr& node) {
  if (node.as<Load>()) return true;
  if (node.as<Call>()) return exact_operand(node) == nullptr;
  if (const auto* it = node.as<Cast>()) {
    return it->operand.type().is_float() && node.type().is_integer();
  }
  using enum BinaryOp;
  const auto* it = as_binary(node, Div, Mod, ShiftLeft, ShiftRight);
  return it && node.type().is_integer() && evaluate(it->right).value_or(0) <= 0;
}

}  // namespace

Changes::Changes(const Block& code, bool locals_exposed, const Overlaps* overlaps)
    : vars_(computed_vars(code)),
      any_memory_(contains_stmt<Evaluate>(without_failures(code))),
      overlaps_(overlaps) {
  for (const auto& [name, array] : stored_arrays(code)) {
    any_memory_ |= locals_exposed || (array.type.is_pointer() && !overlaps);
    (array.type.is_pointer() ? stored_pointers_ : vars_).emplace(name, array);
  }
}

bool Changes::spare(const Expr& expr) const {
  return !uses_any(expr, vars_) &&
         !any_expr(expr, [&](const Expr& it) { return !spares_memory_of(it); });
}

bool Changes::spares_memory_of(const Expr& node) const {
  if (const auto* call = node.as<Call>()) {
    bool touches_cells = false;
    for (size_t at = 0; at < call->arguments.size(); ++at)
      touches_cells |= use_of(*call, at) != PointerUse::None;
    return !touches_cells || (!any_memory_ && stored_pointers_.empty());
  }
  const auto* cell = node.as<Load>();
  if (!cell) return true;
  return !any_memory_ && std::ranges::none_of(stored_pointers_, [&](const auto& stored) {
    return cell->array.type.is_pointer() && overlaps_->may_meet(cell->array, stored.second);
  });
}

bool is_speculable(const Expr& expr) { return !any_expr(expr, may_trap); }

}  // namespace heddle
