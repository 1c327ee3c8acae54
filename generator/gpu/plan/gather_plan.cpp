#include "generator/gpu/plan/gather_plan.h"

#include <algorithm>
#include <bit>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/registers.h"
#include "generator/gpu/plan/stencil_plan.h"
#include "generator/target/thresholds/elements.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

Offer offer_gathers(const Nest& nest, const KernelSite& site) {
  if (nest.loops.size() < 2 || !nest.is_rectangular() || exits_early(nest.body) ||
      contains_stmt<ForLoop, While, Reduce, Dot, Evaluate>(nest.body) || is_heavy(nest.body))
    return {};
  const Var& column = nest.loops.back().counter;
  int stored_bytes = 0;
  unsigned scattered = 0;
  unsigned even = 0;
  for (const Access& access : accesses_in(nest.to_block())) {
    if (access.is_write) stored_bytes += access.array.type.element_bytes();
    if (access.is_write || motion_along(access, column) == Motion::Still) continue;
    // A row that data picks is still walked cell by cell.
    const bool is_even = access.index.slope(column) == 1 || stride_along(access, column) > 0;
    ++(is_even ? even : scattered);
  }
  // Columns that a table picks reach 78% of copy speed as vectors, and 41% in rows.
  if (scattered <= even || (scattered == 1 && stored_bytes < thresholds::least_gathered_bytes))
    return {};
  const int rows =
      site.context.tuning.thread_rows > 0
          ? site.context.tuning.thread_rows
          : static_cast<int>(std::bit_floor(std::min(
                thresholds::gathering_rows, thresholds::gathers_in_flight / (scattered + even))));
  Candidate it = candidate_over(nest, RootOperation::Elements);
  const int row_axis = it.inner_axis() - 1;
  if (rows < 2 || evaluate(trip_count(nest.loops[row_axis])).value_or(rows) < rows) return {};
  it.plan.layout.then(&Layout::registers, row_axis, rows);
  it.plan.streams = delayed_stores(nest);
  it.spread_along_rows(thresholds::streaming_block, site.context.tuning);
  if (!has_long_operation(nest.body)) {
    it.resident_blocks =
        resident_blocks_at(thresholds::gathering_registers, it.threads, site.context.target);
  }
  it.is_idle = less(trip_count(nest.loops.back()),
                    named_constant("short_row_cells", thresholds::flat_gathered_row_cells));
  return {{it}};
}

}  // namespace heddle
