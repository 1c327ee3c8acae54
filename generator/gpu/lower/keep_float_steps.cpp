#include "generator/gpu/lower/keep_float_steps.h"

#include "generator/parallelize/nests/rounded_steps.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Expr on_host(const Expr& expr) {
  const auto* it = expr.as<Binary>();
  const bool is_product = it && it->op == BinaryOp::Mul && expr.type().is_float();
  return is_product ? call(expr.type(), Intrinsic::Rounded, {expr}) : expr;
}

}  // namespace

Program keep_float_steps(Program program, const PassContext& context) {
  if (!context.strict_fp) return program;
  const Block kernels_done = rewrite_stmts(program.host.body, [](const Stmt& stmt) {
    return stmt.as<Kernel>() ? with_rounded_steps({stmt}) : Block{stmt};
  });
  program.host.body = rewrite_exprs(kernels_done, on_host);
  return program;
}

}  // namespace heddle
