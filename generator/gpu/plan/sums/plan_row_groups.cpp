#include "generator/gpu/plan/sums/plan_row_groups.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/registers.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/gpu/plan/sums/chunk_loops.h"
#include "generator/gpu/plan/sums/hold_runs.h"
#include "generator/gpu/plan/teams/team_plan.h"
#include "generator/parallelize/reductions/free_ties.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "generator/parallelize/reductions/shared_operands.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/sums.h"
#include "generator/target/thresholds/teams.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// What differs between rows with cells of their own, which memory bounds, and pairs.
struct Sizing {
  int rows, fewest_steps, steps_a_thread, least_team, threads, least_share;
};

Sizing sizing_for(bool has_own_cells, const Target& target) {
  using namespace thresholds;
  if (has_own_cells)
    return {rows_with_own_cells, fewest_blocks,          1,
            target.warp_lanes,   threads_with_own_cells, least_share_with_own_cells};
  return {rows_of_pairs, pairs_a_thread, pairs_a_thread, 1, threads_of_pairs, least_share_of_pairs};
}

Block plan_kernel(KernelSite& site, const VarSet& tables) {
  if (site.kernel.plan || site.kernel.root != RootOperation::None) return site.unchanged();
  Names names = site.names;
  KernelSite trial{site.kernel, site.nest, site.location, names, site.context};
  const auto found = find_shared_operands(site.nest, site.context.strict_fp, names);
  auto body = found ? with_plain_reductions(
                          with_range_checks(found->body, site.kernel.in_place, names), names)
                    : std::nullopt;
  if (!body) return site.unchanged();
  Nest nest{site.nest.loops, with_free_ties(*body)};
  Stmt& sweep = *std::ranges::find_if(nest.body, as_sweep);
  Tests tests;
  const HeldRuns held = hold_runs(in_chunks(*as_sweep(sweep), found->has_own_cells, tests, trial),
                                  tables, tests, trial);
  sweep = make(held.sweep, sweep.location());
  // A local array would be needed once for each row.
  if (contains_stmt<Allocate>(held.sweep.body) && std::ranges::any_of(held.sweep.body, is_rolled))
    return site.unchanged();
  const ForLoop& rows = nest.loops.back();
  const auto is_own = [&](const Stream& it) { return uses(it.subscript, rows.counter); };
  if (found->has_own_cells && std::ranges::none_of(held.streams, is_own)) return site.unchanged();

  const Sizing sizing = sizing_for(found->has_own_cells, site.context.target);
  const Expr group = named_constant("group_rows", sizing.rows);
  const Expr most = named_constant("group_threads", thresholds::streaming_team);
  const Expr steps = without_traps(trip_count(held.sweep));
  const Expr groups = without_traps(iteration_count(nest)) / group;
  const auto add_least = [&](const Expr& value, const Expr& least) {
    tests.add(binary(BinaryOp::GreaterEqual, cast(index_type, value), cast(index_type, least)));
  };
  add_least(without_traps(trip_count(rows)), group);
  add_least(steps, named_constant("fewest_steps", sizing.fewest_steps));
  add_least(groups * most, card_threads() / named_constant("least_share", sizing.least_share));
  if (evaluate(tests.all()) == 0) return site.unchanged();

  Block code;
  const Expr wanted =
      card_multiprocessors() * named_constant("threads_each", sizing.threads) / groups;
  const Expr least = named_constant("least_team", sizing.least_team);
  const Expr threads =
      chosen_by_launcher("wanted", minimum(maximum(wanted, least), most), code, names);
  const Var shape = names.fresh("team", records::dim3);
  const Expr share = named_constant("steps_a_thread", sizing.steps_a_thread);
  code.push_back(
      make(Declare{shape, call(shape.type, Intrinsic::TeamFor, {steps, share, threads})}));
  TeamKernel kernel(trial, nest, {shape, thresholds::streaming_team});
  kernel.plan.layout.registers = {
      {kernel.plan.axis_of(rows.counter), group, constant(int_type, 1)}};
  for (Digit& it : kernel.plan.layout.lanes) {
    if (it.axis == kernel.plan.axis_of(rows.counter)) it.stride = group;
  }
  kernel.plan.streams = held.streams;
  if (found->has_own_cells)
    kernel.kernel.resident_blocks = resident_blocks_at(thresholds::row_group_registers,
                                                       kernel.kernel.threads, site.context.target);
  code.push_back(kernel.named("row_groups",
                              "A team takes several rows, and loads what they share once.", site));
  site.names = names;
  site.remark("rows share their loads of loop '" + stem_of(held.sweep.counter.name) + "'");
  return either(tests.all(), code, site.unchanged());
}

}  // namespace

Program plan_row_groups(Program program, const PassContext& context) {
  VarSet tables;
  for (const ConstantTable& it : program.host.tables) tables.emplace(it.array.name, it.array);
  return rewrite_kernels(std::move(program), context,
                         [&](KernelSite& site) { return plan_kernel(site, tables); });
}

}  // namespace heddle
