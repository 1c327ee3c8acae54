#include "generator/parallelize/dots/dot_parts.h"

#include <algorithm>

#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

DotParts parts_around_dot(const Block& body) {
  const auto at = std::ranges::find_if(body, [](const Stmt& it) { return it.as<Dot>(); });
  return {{body.begin(), at}, *at->as<Dot>(), {at + 1, body.end()}, at->location()};
}

Stmt sweep_of(const Dot& dot, const Reduce& update) {
  Substitution cells;
  for (const DotOperand& it : dot.operands) cells[it.value.name] = it.cell;
  const Block body = substitute({make(update)}, cells);
  return make(ForLoop{dot.counter, dot.begin, dot.end, body, Binding::Team});
}

Expr widest_bound(const Expr& bound, BinaryOp widest, const Var& counter, const Expr& first,
                  const Expr& last) {
  if (!uses(bound, counter)) return bound;
  return binary(widest, substitute(bound, {{counter.name, first}}),
                substitute(bound, {{counter.name, last}}));
}

}  // namespace heddle
