#include "generator/gpu/lower/gate_kernels.h"

#include <utility>

#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

Block skipped_if(const Expr& test, const Block& launcher) {
  return rewrite_stmts(launcher, [&](const Stmt& stmt) -> Block {
    if (!stmt.as<Kernel>()) return {stmt};
    return {map_bodies(stmt, [&](Block body) {
      body.insert(body.begin(), make(IfThenElse{simplify(test), {make(Exit{ExitKind::Return})}}));
      return body;
    })};
  });
}

}  // namespace

Program gate_kernels(Program program, const PassContext& /*context*/) {
  program.host.body = rewrite_stmts(program.host.body, [](const Stmt& stmt) -> Block {
    const auto* branch = stmt.as<IfThenElse>();
    if (!branch || !contains_expr<Load>(branch->condition) || !contains_stmt<Kernel>({stmt}))
      return {stmt};
    Block code = skipped_if(unary(UnaryOp::Not, branch->condition), branch->then_body);
    append(code, skipped_if(branch->condition, branch->else_body));
    // The branch stays as the scope of its variables, unless the simplifier finds that needless.
    return {make(IfThenElse{constant(bool_type, 1), code})};
  });
  return program;
}

}  // namespace heddle
