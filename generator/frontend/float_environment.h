// What the host's floats may do, and the device's cannot: round in another way, raise flags that
// the program tests, or keep another precision.
#pragma once

#include <optional>

#include "generator/frontend/half_rounding.h"
#include "generator/frontend/reachable.h"
#include "generator/frontend/reading.h"

namespace heddle::frontend {

// Whether code must follow a rounding mode that is set at run time.
enum class ModeUse : uint8_t {
  Tested,  // A drop-in call leaves any other mode to the host.
  ByFlags,
  Required,
};

inline bool operates_on_floats(const clang::Expr& expr) {
  const auto is_float = [](const clang::Stmt* it) {
    const auto* value = llvm::dyn_cast_or_null<clang::Expr>(it);
    return value != nullptr && !value->getType().isNull() && value->getType()->isRealFloatingType();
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
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&expr);
  const auto* variable =
      name != nullptr ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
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
      refusal = {Severity::Error, reading.locate(expr->getExprLoc()), why, {}, "float-environment"};
    return refusal.has_value();
  });
  return refusal;
}

}  // namespace heddle::frontend
