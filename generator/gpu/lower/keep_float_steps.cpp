#include "generator/gpu/lower/keep_float_steps.h"

#include <array>

#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Expr on_device(const Expr& expr) {
  if (!expr.type().is_float()) return expr;
  const std::string prefix = "heddle::";
  if (const auto* it = expr.as<Call>(); it && (it->callee == "sqrtf" || it->callee == "sqrt")) {
    return call(expr.type(), prefix + "sqrt_rn", it->arguments);
  }
  const auto* it = expr.as<Binary>();
  if (!it) return expr;
  constexpr std::array names = {"add", "sub", "mul", "div"};  // In the order of BinaryOp.
  return call(expr.type(), prefix + names.at(static_cast<size_t>(it->op)) + "_rn",
              {it->left, it->right});
}

Expr on_host(const Expr& expr) {
  const auto* it = expr.as<Binary>();
  const bool is_product = it && it->op == BinaryOp::Mul && expr.type().is_float();
  return is_product ? call(expr.type(), "heddle::rounded", {expr}) : expr;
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
