#include "generator/analysis/axis_facts.h"

#include <algorithm>

#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// What the body still uses once the subscripts of pointers are blanked out.
VarSet used_beside_subscripts(const Block& body) {
  const std::vector<Expr> blank = {constant(index_type, 0)};
  const Block without_loads = rewrite_exprs(body, [&](const Expr& expr) {
    const auto* cell = expr.as<Load>();
    return cell && cell->array.type.is_pointer() ? load(cell->array, blank) : expr;
  });
  return used_vars(rewrite_stmts(without_loads, [&](const Stmt& stmt) -> Block {
    const auto* store = stmt.as<Store>();
    if (!store || !store->array.type.is_pointer()) return {stmt};
    return {make(Store{store->array, blank, store->value})};
  }));
}

}  // namespace

bool runs_on_from_row_to_row(const Nest& nest) {
  if (nest.loops.size() < 2) return false;
  const ForLoop& outer = nest.loops.end()[-2];
  const ForLoop& inner = nest.loops.back();
  const Domain launcher(nest.to_block());
  if (!launcher.is_parameter(outer.begin + outer.end + inner.begin + inner.end)) return false;
  const VarSet used = used_beside_subscripts(nest.body);
  if (used.contains(outer.counter.name) || used.contains(inner.counter.name)) return false;
  return std::ranges::all_of(accesses_in(nest.body), [&](const Access& access) {
    const auto row_step = access.index.slope(outer.counter);
    const auto step = access.index.slope(inner.counter);
    return row_step && step && *row_step == *step * Polynomial(trip_count(inner));
  });
}

Motion motion_along(const Access& access, const Var& counter) {
  const auto step = access.index.slope(counter);
  if (!step || !access.domain.is_static(access.subscript)) return Motion::Irregular;
  if (*step == 0) return Motion::Still;
  if (*step == 1) return Motion::Contiguous;
  if (*step == -1) return Motion::Reversed;
  return access.domain.is_parameter(step->to_expr()) ? Motion::Strided : Motion::Irregular;
}

}  // namespace heddle
