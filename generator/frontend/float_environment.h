// What the host's floats may do, and the device's cannot: round in another way, raise flags that
// the program tests, or keep another precision.
#pragma once

#include <optional>
#include <stdexcept>

#include "generator/frontend/reading.h"
#include "generator/frontend/syntax.h"

namespace heddle::frontend {

// Where the host compiler rounds _Float16 otherwise than gcc 12 on x86-64, which the device
// follows. That can be the difference between a number and infinity, as in `x * x / x`.
//
// This says when a result that was computed as a float is rounded.
enum class HalfRounding : uint8_t { AtEachStep, AfterArithmetic, AtCastsAndAssignments };

inline HalfRounding half_rounding_of(HostCompiler& host, bool is_cxx, bool is_bfloat) {
  if (!is_bfloat && (host.definition_of("__AVX512FP16__") ||
                     host.definition_of("__ARM_FEATURE_FP16_SCALAR_ARITHMETIC")))
    return HalfRounding::AtEachStep;
  if (host.definition_of("__clang__")) return HalfRounding::AfterArithmetic;
  return is_cxx && host.value_of("__GNUC__ < 13") != "0" ? HalfRounding::AtEachStep
                                                         : HalfRounding::AtCastsAndAssignments;
}

inline bool is_half_arithmetic(const clang::Expr& expr) {
  if (!half_of(expr.getType())) return false;
  if (const auto* sign = llvm::dyn_cast<clang::UnaryOperator>(&expr))
    return sign->isArithmeticOp() && is_half_arithmetic(*sign->getSubExpr()->IgnoreParens());
  const auto* op = llvm::dyn_cast<clang::BinaryOperator>(&expr);
  return op != nullptr && (op->isAdditiveOp() || op->isMultiplicativeOp());
}

// An integer beside a _Float16, which may have no such value.
inline bool is_integer_as_half(const clang::Expr& expr, const clang::ASTContext& context) {
  const int exact_up_to = expr.getType()->isBFloat16Type() ? 256 : 2048;
  const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&expr);
  if (cast == nullptr || cast->getCastKind() != clang::CK_IntegralToFloating ||
      !half_of(cast->getType()))
    return false;
  const auto number = cast->getSubExpr()->getIntegerConstantExpr(context);
  return !number || *number > exact_up_to || *number < -exact_up_to;
}

// Whether the two differ on an operand of `expr`.
inline bool rounds_halves_otherwise(const clang::Expr& expr, const Reading& reading) {
  const auto* op = llvm::dyn_cast<clang::BinaryOperator>(&expr);
  const bool widens = llvm::isa<clang::CastExpr>(expr) && !half_of(expr.getType());
  if (!widens && (op == nullptr || op->getOpcode() == clang::BO_Assign || op->isCommaOp()))
    return false;
  return llvm::any_of(expr.children(), [&](const clang::Stmt* child) {
    const clang::Expr& operand = *llvm::cast<clang::Expr>(child)->IgnoreParens();
    const bool is_result = is_half_arithmetic(operand);
    if (!is_result && !is_integer_as_half(operand, reading.context)) return false;
    const bool is_cxx = reading.context.getLangOpts().CPlusPlus != 0;
    try {
      const HalfRounding host =
          half_rounding_of(reading.host, is_cxx, operand.getType()->isBFloat16Type());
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

// Whether code must follow a rounding mode that is set at run time.
enum class ModeUse : uint8_t {
  Tested,  // A drop-in call leaves any other mode to the host.
  ByFlags,
  Required,
};

inline bool operates_on_floats(const clang::Expr& expr) {
  const auto is_float = [](const clang::Stmt* it) {
    const auto* value = llvm::dyn_cast_or_null<clang::Expr>(it);
    return value != nullptr && !value->getType().isNull() && value->getType()->isFloatingType();
  };
  const auto* cast = llvm::dyn_cast<clang::CastExpr>(&expr);
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expr);
  const bool only_moves = (cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue) ||
                          (binary != nullptr && binary->getOpcode() == clang::BO_Assign);
  const bool operates =
      llvm::isa<clang::CastExpr, clang::BinaryOperator, clang::UnaryOperator, clang::CallExpr>(
          expr);
  return !only_moves && operates && (is_float(&expr) || llvm::any_of(expr.children(), is_float));
}

inline bool is_signgam(const clang::Expr& expr) {
  const clang::VarDecl* variable = variable_named(&expr);
  return variable != nullptr && variable->isExternC() && variable->getName() == "signgam";
}

// Null if the device computes `expr` alike.
inline const char* unlike_on_device(const clang::Expr& expr, const Reading& reading, ModeUse mode) {
  if (mode != ModeUse::Tested && is_signgam(expr)) return "on the device, lgamma does not set this";
  if (!operates_on_floats(expr)) return nullptr;

  const clang::LangOptions& language = reading.context.getLangOpts();
  const clang::FPOptions options = expr.getFPFeaturesInEffect(language);
  if (options.getAllowFEnvAccess() || options.getExceptionMode() == clang::LangOptions::FPE_Strict)
    return "under FENV_ACCESS this must follow the rounding mode and raise the host's flags";
  if (options.getConstRoundingMode() != llvm::RoundingMode::Dynamic &&
      options.getConstRoundingMode() != llvm::RoundingMode::NearestTiesToEven)
    return "under FENV_ROUND this does not round to nearest, as the device does";
  if (reading.has_x87_floats)
    return "on the x87, under -mfpmath=387 or -m32, this keeps a precision that the device lacks";
  if (expr.getType()->isFloat16Type() && !language.CPlusPlus &&
      language.getFloat16ExcessPrecision() == clang::LangOptions::FPP_None)
    return "under -fexcess-precision=16 this rounds to _Float16, and the device keeps a float";
  if (rounds_halves_otherwise(expr, reading))
    return "the host compiler rounds this to _Float16 at other steps than the device; cast each "
           "step";
  if (mode == ModeUse::Required || (mode == ModeUse::ByFlags && options.getRoundingMath()))
    return "under -frounding-math this must follow the rounding mode, which a launcher cannot";
  return nullptr;
}

inline std::optional<Diagnostic> float_refusal(const clang::Stmt& code, const Reading& reading,
                                               ModeUse mode) {
  std::optional<Diagnostic> refusal;
  reaches(code, [&](const clang::Stmt& stmt) {
    const auto* expr = llvm::dyn_cast<clang::Expr>(&stmt);
    if (const char* why = expr != nullptr ? unlike_on_device(*expr, reading, mode) : nullptr)
      refusal = error_at(reading.locate(expr->getExprLoc()), "float-environment", why);
    return refusal.has_value();
  });
  return refusal;
}

}  // namespace heddle::frontend
