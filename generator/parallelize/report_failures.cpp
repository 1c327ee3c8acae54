#include "generator/parallelize/report_failures.h"

#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/checks.h"

namespace heddle {

using namespace ir;

Program report_failures(Program program, const PassContext& context) {
  Names names(program.host);
  program.host.body = rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    if (!stmt.as<Kernel>() || !may_fail({stmt})) return {stmt};
    const Var flag = names.fresh("failed", pointer_to(Scalar::I32));
    const Expr first = constant(index_type, 0);
    const Block noting = rewrite_stmts({stmt}, [&](const Stmt& it) -> Block {
      return {is_failure(it) ? make(Store{flag, {first}, constant(int_type, 1)}) : it};
    });
    const Expr noted = call(int_type, Intrinsic::Fetch, {address(flag, {first})});
    append_once(program.caveats, {CaveatKind::WaitsForStream,
                                  "Waits for the stream to read values that steer it, so it "
                                  "cannot be captured in a graph."});
    return concat({cleared_flag(flag, context.target),
                   noting,
                   {make(IfThenElse{binary(BinaryOp::NotEqual, noted, constant(int_type, 0)),
                                    {failure(), make(Exit{ExitKind::Return})}})}});
  });
  return program;
}

}  // namespace heddle
