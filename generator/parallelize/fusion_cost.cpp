#include "generator/parallelize/fusion_cost.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/axis_facts.h"
#include "generator/parallelize/dots/find_dots.h"
#include "generator/parallelize/guards/device_values.h"
#include "generator/parallelize/nests/promote_accumulators.h"
#include "generator/parallelize/place_region.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Block inner_loops(const Nest& nest) {
  Block loops;
  visit_stmts(nest.body, [&](const Stmt& it) {
    if (it.as<ForLoop>() || it.as<While>()) loops.push_back(it);
  });
  return loops;
}

bool becomes_dot(Nest nest) {
  Names names(Function{.body = nest.to_block()});
  nest.body = accumulators_of(nest, {}, names).block;
  return holds_dots(nest, names);
}

bool is_coalesced(const Access& access, const Var& counter) {
  const Motion motion = motion_along(access, counter);
  return motion != Motion::Strided && motion != Motion::Irregular;
}

// Stores, then loads: a shared tile or a cache can mend only the latter.
using Scattered = std::pair<int, int>;

// With neighbouring threads on the best of the parallel loops, or on each access's innermost loop.
Scattered least_scattered(const Nest& nest) {
  const std::vector<Access> accesses = accesses_in(nest.to_block());
  const auto along = [&](const Var* counter) {
    Scattered count;
    for (const Access& access : accesses) {
      if (!is_coalesced(access, counter ? *counter : access.domain.counters().back()))
        ++(access.is_write ? count.first : count.second);
    }
    return count;
  };
  Scattered least = along(nullptr);
  for (const ForLoop& loop : nest.loops) least = std::min(least, along(&loop.counter));
  return least;
}

// Whether the loop's iterations are independent but for reductions.
bool can_be_shared(const Stmt& loop, ScheduleContext context) {
  Block block;
  for (const auto& [name, var] : from_outside(assigned_vars({loop}), {loop}))
    block.push_back(make(Declare{var}));
  block.push_back(loop);
  const auto in_cells = keep_in_scratch(block, {}, context);
  return in_cells && !schedule_region({in_cells->code.back()}, context).nests.empty();
}

bool passes_over_one_row(const Nest& nest, const ScheduleContext& context) {
  const Block loops = inner_loops(nest);
  const ForLoop* first = loops.front().as<ForLoop>();
  return first && std::ranges::all_of(loops, [&](const Stmt& stmt) {
           const auto* loop = stmt.as<ForLoop>();
           if (!loop || loop->begin != first->begin || loop->end != first->end) return false;
           const auto follows = [&](const Access& it) { return is_coalesced(it, loop->counter); };
           return !contains_stmt<ForLoop, While>(loop->body) &&
                  std::ranges::all_of(accesses_in({stmt}), follows) && can_be_shared(stmt, context);
         });
}

}  // namespace

bool loses_by_fusion(const std::vector<Nest>& parts, const Nest& fused,
                     const ScheduleContext& context) {
  size_t most_parallel = 0;
  size_t most_inner = 0;
  Scattered scattered;
  for (const Nest& part : parts) {
    if (becomes_dot(part) && !becomes_dot(fused)) return true;
    most_parallel = std::max(most_parallel, part.loops.size());
    most_inner = std::max(most_inner, inner_loops(part).size());
    const auto [stores, loads] = least_scattered(part);
    scattered = {scattered.first + stores, scattered.second + loads};
  }
  if (least_scattered(fused) > scattered) return true;

  const size_t inner = inner_loops(fused).size();
  if (inner > 0 && contains_stmt<Reduce>(fused.body)) return true;
  if (fused.loops.size() >= most_parallel && inner <= most_inner) return false;
  return most_inner == 0 || inner == 0 || fused.loops.size() + 1 < most_parallel ||
         !passes_over_one_row(fused, context);
}

}  // namespace heddle
