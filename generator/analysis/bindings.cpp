#include "generator/analysis/bindings.h"

#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

Block with_binding(const Block& block, Binding from, Binding to) {
  return rewrite_stmts(block, [&](const Stmt& stmt) -> Block {
    if (!stmt.as<ForLoop>() || stmt.as<ForLoop>()->binding != from) return {stmt};
    ForLoop loop = *stmt.as<ForLoop>();
    loop.binding = to;
    return {make(loop, stmt.location())};
  });
}

}  // namespace heddle
