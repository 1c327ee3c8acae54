#include "generator/gpu/plan/strip_plan.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/windows.h"
#include "generator/gpu/plan/registers.h"
#include "generator/gpu/plan/teams/cut_sweep.h"
#include "generator/parallelize/nests/jam.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/elements.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool is_long(const ForLoop& loop) { return !is_short_window(loop); }

// Columns that stream through memory at even steps are as fast with a thread each.
bool shares_much(const Nest& nest) {
  const Var& column = nest.loops.back().counter;
  const VarSet varying = varying_vars(column, nest.body);
  VarSet steps;
  for (const ForLoop& loop : stmts_in<ForLoop>(nest.body)) {
    if (is_long(loop)) steps.emplace(loop.counter.name, loop.counter);
  }
  bool shares = false;
  for (const Access& access : accesses_in(nest.to_block())) {
    const auto is_step = [&](const Var& it) { return steps.contains(it.name); };
    if (std::ranges::none_of(access.domain.counters(), is_step)) continue;
    if (!uses_any(access.subscript, varying)) {
      shares = true;
    } else if (access.index.slope(column) != 1 || access.domain.is_static(access.subscript)) {
      return false;
    }
  }
  return shares;
}

}  // namespace

bool holds_shared_steps(const Block& block) { return contains_stmt<ForLoop>(block, is_long); }

Offer offer_strips(const Nest& nest, const KernelSite& site) {
  if (!has_only_own_loops(nest) || !nest.is_rectangular() || exits_early(nest.body) ||
      contains_stmt<Allocate>(nest.body) || !shares_much(nest))
    return {};
  const ForLoop& row = nest.loops.back();
  Names unused = site.names;
  const auto once = [](const Block& it) { return make(IfThenElse{constant(bool_type, 1), it}); };
  if (!jammed(nest.body,
              {row.counter, index_constant(1), index_constant(0), "", holds_shared_steps, once},
              unused))
    return {};

  const Tuning& tuning = site.context.tuning;
  const int columns = tuning.thread_columns > 1 ? tuning.thread_columns : thresholds::strip_columns;
  Candidate it = candidate_over(nest, RootOperation::Elements);
  it.nest.body = edit_stmts<ForLoop>(nest.body, [](ForLoop& loop) {
    if (!accesses_in(loop.body).empty()) loop = with_loads_in_flight(loop);
  });
  it.spread_along_rows(thresholds::streaming_block, tuning);
  it.plan.layout.registers = {
      {it.inner_axis(), constant(int_type, columns), trip_count(row) / columns}};
  it.when = simplify(
      all_of({binary(BinaryOp::GreaterEqual, trip_count(row),
                     cast(index_type, named_constant("least_strip_row",
                                                     columns * thresholds::least_strip_threads))),
              binary(BinaryOp::Greater, iteration_count(nest), card_threads())}));
  if (!is_heavy(nest.body) && tuning.thread_columns <= thresholds::strip_columns)
    it.resident_blocks =
        resident_blocks_at(thresholds::strip_registers, it.threads, site.context.target);
  it.label = "strips";
  return {{it}};
}

}  // namespace heddle
