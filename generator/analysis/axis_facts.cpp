#include "generator/analysis/axis_facts.h"

#include <algorithm>

#include "generator/analysis/cells.h"

namespace heddle {
namespace {

using namespace ir;

// What the body still uses once the subscripts of pointers are blanked out.
VarSet used_beside_subscripts(const Block& body) {
  const std::vector<Expr> blank = {constant(index_type, 0)};
  return used_vars(rewrite_cells(body, [&](const Load& cell) {
    return cell.array.type.is_pointer() ? load(cell.array, blank) : Expr();
  }));
}

}  // namespace

bool runs_on(const Access& access, const ForLoop& outer, const ForLoop& inner) {
  const auto row_step = access.index.slope(outer.counter);
  const auto step = access.index.slope(inner.counter);
  return row_step && step && *row_step == *step * Polynomial(trip_count(inner));
}

bool run_as_one(const Nest& nest, size_t outer, size_t inner) {
  const ForLoop& slow = nest.loops[outer];
  const ForLoop& fast = nest.loops[inner];
  const Domain launcher(nest.to_block());
  if (!launcher.is_parameter(slow.begin + slow.end + fast.begin + fast.end)) return false;
  VarSet used = used_beside_subscripts(nest.body);
  for (const ForLoop& loop : nest.loops) used.merge(used_vars(loop.begin + loop.end));
  if (used.contains(slow.counter.name) || used.contains(fast.counter.name)) return false;
  return std::ranges::all_of(accesses_in(nest.body),
                             [&](const Access& access) { return runs_on(access, slow, fast); });
}

bool runs_on_from_row_to_row(const Nest& nest) {
  const size_t depth = nest.loops.size();
  return depth >= 2 && run_as_one(nest, depth - 2, depth - 1);
}

std::optional<int64_t> stride_along(const Access& access, const Var& counter) {
  if (motion_along(access, counter) == Motion::Irregular) return {};
  return access.index.slope(counter)->as_constant();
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
