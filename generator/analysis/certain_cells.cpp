#include "generator/analysis/certain_cells.h"

#include <algorithm>

#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

struct Search {
  const Access& sought;
  bool counts_loads;

  bool is_cell(const Var& array, const std::vector<Expr>& subscripts) const {
    return array == sought.array && Polynomial(subscripts.front()) == sought.index;
  }

  bool in_any(const std::vector<Expr>& exprs) const {
    return counts_loads && std::ranges::any_of(exprs, [&](const Expr& it) { return in(it); });
  }

  bool in(const Expr& expr) const {
    if (const auto* it = expr.as<Load>(); it && is_cell(it->array, it->subscripts)) return true;
    const auto lazy = as_lazy(expr);
    if (!lazy) return in_any(operands_of(expr));
    return in(lazy->condition) || (in(lazy->if_true) && in(lazy->if_false));
  }

  bool in(const Block& block) const {
    for (const Stmt& stmt : block) {
      if (in_any(operands_of(stmt))) return true;
      if (const auto* it = stmt.as<Store>(); it && is_cell(it->array, it->subscripts)) return true;
      const auto* branch = stmt.as<IfThenElse>();
      if (branch && in(branch->then_body) && in(branch->else_body)) return true;
      if (exits_early({stmt})) break;
    }
    return false;
  }
};

}  // namespace

bool always_touches(const Block& body, const Access& access) {
  return Search{access, true}.in(body);
}

bool always_stores(const Block& body, const Access& access) {
  return Search{access, false}.in(body);
}

std::vector<Access> without_repeated_loads(const std::vector<Access>& accesses) {
  std::vector<Access> kept = accesses;
  std::erase_if(kept, [&](const Access& load) {
    return load.is_conditional && !load.is_write &&
           std::ranges::any_of(accesses, [&](const Access& it) {
             return !it.is_conditional && it.array == load.array && it.index == load.index &&
                    it.domain.counters() == load.domain.counters();
           });
  });
  return kept;
}

}  // namespace heddle
