#include "generator/schedule/simplify_program.h"

#include "generator/analysis/polynomial.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

Program simplify_program(Program program, const PassContext& /*context*/) {
  program.host.body = simplify(rewrite_stmts(program.host.body, [](const Stmt& stmt) -> Block {
    const auto* outer = stmt.as<IfThenElse>();
    if (outer && outer->else_body.empty() && outer->then_body.size() == 1) {
      const auto* inner = outer->then_body.front().as<IfThenElse>();
      if (inner && inner->else_body.empty()) {
        const Expr both = collect_terms(all_of({outer->condition, inner->condition}));
        return {make(IfThenElse{both, inner->then_body}, stmt.location())};
      }
    }
    return {map_operands(stmt, collect_terms)};
  }));
  return program;
}

}  // namespace heddle
