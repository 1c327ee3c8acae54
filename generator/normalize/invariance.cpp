#include "generator/normalize/invariance.h"

#include "generator/normalize/exact_cast.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

bool reads_memory(const Expr& expr) {
  bool reads = false;
  visit_exprs(expr, [&](const Expr& node) {
    reads |= node.as<Load>() != nullptr;
    if (const auto* call = node.as<Call>()) {
      for (const Expr& argument : call->arguments) reads |= !argument.type().is_value();
    }
  });
  return reads;
}

bool may_trap(const Expr& node) {
  if (node.as<Load>()) return true;
  if (node.as<Call>()) return exact_operand(node) == nullptr;
  if (const auto* it = node.as<Cast>()) {
    return it->operand.type().is_float() && node.type().is_integer();
  }
  const auto* it = node.as<Binary>();
  if (!it || !node.type().is_integer()) return false;
  const bool needs_right_operand = it->op == BinaryOp::Div || it->op == BinaryOp::Mod ||
                                   it->op == BinaryOp::ShiftLeft || it->op == BinaryOp::ShiftRight;
  return needs_right_operand && evaluate(it->right).value_or(0) <= 0;
}

}  // namespace

Changes::Changes(const Block& code, bool locals_exposed)
    : vars_(assigned_vars(code)), memory_(contains_stmt<Evaluate>(code)) {
  vars_.merge(declared_vars(code));
  for (const auto& [name, array] : stored_arrays(code)) {
    memory_ |= array.type.is_pointer() || locals_exposed;
    if (!array.type.is_pointer()) vars_.emplace(name, array);
  }
}

bool Changes::spare(const Expr& expr) const {
  return !uses_any(expr, vars_) && !(memory_ && reads_memory(expr));
}

bool is_speculable(const Expr& expr) {
  bool traps = false;
  visit_exprs(expr, [&](const Expr& node) { traps |= may_trap(node); });
  return !traps;
}

}  // namespace heddle
