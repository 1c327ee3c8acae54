#include "generator/gpu/plan/borders/border_plan.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/axis_facts.h"
#include "generator/gpu/plan/borders/interior.h"
#include "generator/target/thresholds/borders.h"
#include "generator/target/thresholds/elements.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Accesses that a test may skip, or that move unevenly, and inner loops whose lengths vary.
int irregularities_in(const Nest& nest) {
  int count = 0;
  for (const Access& access : accesses_in(nest.to_block())) {
    count += access.is_conditional ? 1 : 0;
    for (const ForLoop& loop : nest.loops)
      count += motion_along(access, loop.counter) == Motion::Irregular
                   ? thresholds::tests_an_uneven_access
                   : 0;
  }
  visit_stmts(nest.body, [&, domain = Domain(nest.to_block())](const Stmt& stmt) {
    count += stmt.as<ForLoop>() && !domain.is_parameter(trip_count(*stmt.as<ForLoop>())) ? 1 : 0;
  });
  return count;
}

std::optional<Nest> interior_of_rows(Nest nest) {
  nest.body = Nest{{nest.loops.back()}, nest.body}.to_block();
  nest.loops.pop_back();
  const auto interior = interior_of(nest);
  return interior ? std::optional(nest_of(interior->to_block())) : std::nullopt;
}

}  // namespace

std::vector<BorderedNest> ways_to_border(const Nest& nest) {
  if (!nest.is_rectangular() || contains_stmt<Reduce, Dot>(nest.body)) return {};
  const std::optional<Nest> interior = interior_of(nest);
  if (!interior) return {};
  std::vector<BorderedNest> ways;
  for (const auto& it : {interior_of_rows(nest), interior}) {
    if (it && it->loops.size() == nest.loops.size() &&
        irregularities_in(*it) < irregularities_in(nest))
      ways.push_back({nest, *it,
                      it->loops.back().begin != interior->loops.back().begin ||
                          it->loops.back().end != interior->loops.back().end});
  }
  return ways;
}

bool join_border(Candidate& it, const BorderedNest& parts) {
  const auto tested = std::ranges::count(accesses_in(it.nest.body), true, &Access::is_conditional);
  // Under a column's clamp, each load of a large tile would need an address of its own.
  const bool is_large = contains_stmt<ForLoop>(it.nest.body) ||
                        !digits_along(it.plan.layout.registers, it.inner_axis()).empty();
  const bool tiles_rows = it.root == RootOperation::Stencil;
  if (parts.keeps_column_borders &&
      (!tiles_rows || is_large || tested > thresholds::most_tested_loads))
    return false;
  if (!tiles_rows && it.root != RootOperation::Vectors && it.root != RootOperation::Elements)
    return false;
  const int64_t lanes = *evaluate(count_of(it.plan.layout.registers));
  const int gain = irregularities_in(parts.whole) - irregularities_in(parts.interior);
  if (it.root == RootOperation::Vectors && gain * lanes <= thresholds::most_free_tests_a_thread)
    return false;
  it.nest = BorderedNest{parts.whole, it.nest}.joined(it.plan);
  it.remarks.emplace_back("the interior is free of border tests");
  if (it.is_idle) {
    it.is_idle = less(trip_count(it.nest.loops.back()),
                      named_constant("short_row_cells", thresholds::flat_pitched_row_cells));
  }
  return true;
}

}  // namespace heddle
