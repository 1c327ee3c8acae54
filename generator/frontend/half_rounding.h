// Where the host compiler rounds _Float16 otherwise than gcc 12 on x86-64, which the device
// follows. That can be the difference between a number and infinity, as in `x * x / x`.
#pragma once

#include <stdexcept>

#include "generator/frontend/reading.h"

namespace heddle::frontend {

// When a result that was computed as a float is rounded.
enum class HalfRounding : uint8_t { AtEachStep, AfterArithmetic, AtCastsAndAssignments };

inline HalfRounding half_rounding_of(HostCompiler& host, bool is_cxx) {
  if (host.definition_of("__AVX512FP16__") ||
      host.definition_of("__ARM_FEATURE_FP16_SCALAR_ARITHMETIC"))
    return HalfRounding::AtEachStep;
  if (host.definition_of("__clang__")) return HalfRounding::AfterArithmetic;
  return is_cxx && host.value_of("__GNUC__ < 13") != "0" ? HalfRounding::AtEachStep
                                                         : HalfRounding::AtCastsAndAssignments;
}

inline bool is_half_arithmetic(const clang::Expr& expr) {
  if (!expr.getType()->isFloat16Type()) return false;
  if (const auto* sign = llvm::dyn_cast<clang::UnaryOperator>(&expr))
    return sign->isArithmeticOp() && is_half_arithmetic(*sign->getSubExpr()->IgnoreParens());
  const auto* op = llvm::dyn_cast<clang::BinaryOperator>(&expr);
  return op != nullptr && (op->isAdditiveOp() || op->isMultiplicativeOp());
}

// An integer beside a _Float16, which may have no such value.
inline bool is_integer_as_half(const clang::Expr& expr, const clang::ASTContext& context) {
  constexpr int exact_up_to = 2048;
  const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&expr);
  if (cast == nullptr || cast->getCastKind() != clang::CK_IntegralToFloating ||
      !cast->getType()->isFloat16Type())
    return false;
  const auto number = cast->getSubExpr()->getIntegerConstantExpr(context);
  return !number || *number > exact_up_to || *number < -exact_up_to;
}

// Whether the two differ on an operand of `expr`.
inline bool rounds_halves_otherwise(const clang::Expr& expr, const Reading& reading) {
  const auto* op = llvm::dyn_cast<clang::BinaryOperator>(&expr);
  const bool widens = llvm::isa<clang::CastExpr>(expr) && !expr.getType()->isFloat16Type();
  if (!widens && (op == nullptr || op->getOpcode() == clang::BO_Assign || op->isCommaOp()))
    return false;
  return llvm::any_of(expr.children(), [&](const clang::Stmt* child) {
    const clang::Expr& operand = *llvm::cast<clang::Expr>(child)->IgnoreParens();
    const bool is_result = is_half_arithmetic(operand);
    if (!is_result && !is_integer_as_half(operand, reading.context)) return false;
    const bool is_cxx = reading.context.getLangOpts().CPlusPlus != 0;
    try {
      const HalfRounding host = half_rounding_of(reading.host, is_cxx);
      const bool goes_on =
          is_result && (is_half_arithmetic(expr) || llvm::isa<clang::CompoundAssignOperator>(expr));
      const bool host_rounds =
          host == HalfRounding::AtEachStep || (host == HalfRounding::AfterArithmetic && !goes_on);
      return host_rounds != is_cxx;
    } catch (const std::runtime_error&) {
      return false;  // With no host compiler, there is none to differ from.
    }
  });
}

}  // namespace heddle::frontend
