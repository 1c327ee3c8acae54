#include "generator/gpu/lower/keep_float_steps.h"

#include <array>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Expr on_device(const Expr& expr) {
  if (!expr.type().is_float()) return expr;
  if (const Call* it = as_call(expr, Intrinsic::Sqrt))
    return call(expr.type(), Intrinsic::SqrtRn, it->arguments);
  const auto* it = expr.as<Binary>();
  if (!it) return expr;
  // In the order of BinaryOp.
  constexpr std::array rounded = {Intrinsic::AddRn, Intrinsic::SubRn, Intrinsic::MulRn,
                                  Intrinsic::DivRn};
  return call(expr.type(), rounded.at(static_cast<size_t>(it->op)), {it->left, it->right});
}

Expr on_host(const Expr& expr) {
  const auto* it = expr.as<Binary>();
  const bool is_product = it && it->op == BinaryOp::Mul && expr.type().is_float();
  return is_product ? call(expr.type(), Intrinsic::Rounded, {expr}) : expr;
}

}  // namespace

Program keep_float_steps(Program program, const PassContext& context) {
  if (!context.strict_fp) return program;
  const Block kernels_done = rewrite_stmts(program.host.body, [](const Stmt& stmt) {
    return stmt.as<Kernel>() ? rewrite_exprs({stmt}, on_device) : Block{stmt};
  });
  program.host.body = rewrite_exprs(kernels_done, on_host);
  return program;
}

}  // namespace heddle
