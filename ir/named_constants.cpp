#include "ir/named_constants.h"

#include <algorithm>

#include "ir/rewrite.h"

namespace heddle::ir {

std::vector<Expr> constants_in(const Block& block) {
  std::vector<Expr> constants;
  visit_exprs(block, [&](const Expr& it) {
    const bool is_named = it.as<IntConst>() && !it.as<IntConst>()->name.empty();
    if (is_named && std::ranges::count(constants, it) == 0) constants.push_back(it);
  });
  return constants;
}

std::vector<Expr> own_constants_in(const Block& block) {
  Block heads;
  for (const Stmt& stmt : block) {
    for (const Stmt* it = &stmt; it != nullptr;) {
      heads.push_back(without_bodies(*it));
      const auto* branch = it->as<IfThenElse>();
      const bool chains =
          branch && branch->else_body.size() == 1 && branch->else_body.front().as<IfThenElse>();
      it = chains ? &branch->else_body.front() : nullptr;
    }
    if (const auto* loop = stmt.as<While>()) append(heads, loop->next);
  }
  return constants_in(heads);
}

}  // namespace heddle::ir
