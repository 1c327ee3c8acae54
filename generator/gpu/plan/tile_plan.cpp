#include "generator/gpu/plan/tile_plan.h"

#include <algorithm>

#include "generator/analysis/axis_facts.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Memory punishes a short, misaligned run of stores more than one of loads.
constexpr int longest_side = 128;

std::vector<Expr> crossing_loads(const Nest& nest, const Var& along) {
  const VarSet written = stored_arrays(nest.body);
  std::vector<Expr> loads;
  for (const Access& access : accesses_in(nest.to_block())) {
    if (access.is_conditional || written.contains(access.array.name)) continue;
    if (motion_along(access, nest.loops.back().counter) != Motion::Strided) continue;
    const Motion motion = motion_along(access, along);
    if (motion != Motion::Contiguous && motion != Motion::Reversed) continue;
    const Expr cell = load(access.array, {access.subscript}, access.location);
    if (std::ranges::find(loads, cell) == loads.end()) loads.push_back(cell);
  }
  return loads;
}

}  // namespace

TilePlan plan_tiles(const Nest& nest, const Target& target, const Tuning& tuning) {
  TilePlan plan{.along_stores = tuning.tile_columns > 0 ? tuning.tile_columns : longest_side,
                .along_loads = tuning.tile_rows > 0 ? tuning.tile_rows : target.shared_banks};
  for (size_t at = 0; at + 1 < nest.loops.size(); ++at) {
    std::vector<Expr> loads = crossing_loads(nest, nest.loops[at].counter);
    if (loads.size() <= plan.loads.size()) continue;
    plan.loads = std::move(loads);
    plan.load_loop = at;
  }
  if (plan.loads.empty()) return {};
  if (contains_stmt<ForLoop, While>(nest.body)) return {.refusal = "the body has a loop"};
  if (!nest.is_rectangular()) return {.refusal = "a loop's bounds vary"};

  int row_bytes = 0;
  for (const Expr& cell : plan.loads) {
    const int bytes = cell.type().element_bytes();
    // For the padding of a fixed tile, or the odd pitch of one that is shaped at run time.
    const int padding = std::max(2 * target.bank_bytes, plan.along_loads * bytes / 8);
    row_bytes += plan.along_loads * bytes + padding;
  }
  plan.shared_bytes = plan.along_stores * row_bytes;
  if (tuning.tile_rows > 0 || tuning.tile_columns > 0) return plan;
  for (; plan.shared_bytes > target.static_shared_bytes; plan.shared_bytes /= 2)
    plan.along_stores /= 2;
  if (plan.along_stores < plan.along_loads) return {.refusal = "the tiles would not fit"};
  return plan;
}

}  // namespace heddle
