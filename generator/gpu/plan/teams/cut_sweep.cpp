#include "generator/gpu/plan/teams/cut_sweep.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/nests/unfold.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/sums.h"
#include "generator/target/thresholds/teams.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct Runs {
  Var run, parts;
};

// `wanted` parts in all, of which `others` come from other loops. A run is a multiple of `grain`.
Runs declare_runs(Block& setup, const Var& counter, const Expr& length, const Expr& others,
                  const Expr& wanted, const Expr& grain, bool is_combined_again, Names& names) {
  Runs runs{names.derived(counter, "run", index_type), names.derived(counter, "parts", index_type)};
  const Expr run = call(index_type, is_combined_again ? Intrinsic::LongRunFor : Intrinsic::RunFor,
                        {length, simplify(others), wanted, grain});
  setup.push_back(make(Declare{runs.run, run}));
  setup.push_back(
      make(Declare{runs.parts, maximum(tiles_in(length, runs.run), index_constant(1))}));
  return runs;
}

// Declares the bounds of one part of the loop, and gives the loop those.
Block narrow_to_part(ForLoop& loop, const Expr& part, const Expr& run, Names& names) {
  const Var begin = names.derived(loop.counter, "begin", index_type);
  const Var end = names.derived(loop.counter, "end", index_type);
  Block bounds = {make(Declare{begin, loop.begin + part * run}),
                  make(Declare{end, minimum(begin + Expr(run), loop.end)})};
  loop.begin = begin;
  loop.end = end;
  return bounds;
}

// The sweep, and those directly inside it that may be cut as well.
Nest levels_of(const Nest& nest) {
  Nest levels{{*as_sweep(nest.body.front())}};
  const Domain launcher(nest.to_block());
  while (const ForLoop* inner = sweep_directly_in(levels.loops.back())) {
    if (has_selection(nest.body) || !launcher.is_parameter(inner->begin + inner->end)) break;
    levels.loops.push_back(*inner);
  }
  levels.body = levels.loops.back().body;
  return levels;
}

// Where rows are added to rows, many small teams share a block, and so its bins.
std::optional<Team> declare_scattering_team(Block& launcher, const MainSweep& sweep,
                                            KernelSite& site) {
  const ForLoop& row = sweep.loops.back();
  const auto is_along_row = [&](const Stmt& it) {
    const auto add = as_scatter_add(it);
    return add && Polynomial(add->subscript).slope(row.counter) == 1;
  };
  if (sweep.loops.size() < 2 || !sweep.length || count_stmts(row.body, is_along_row) == 0)
    return {};
  const Expr lanes =
      field(declare_team(launcher, "lanes", sweep.length,
                         named_constant("row_cells", thresholds::scattered_row_cells),
                         constant(int_type, site.context.target.warp_lanes), site.names)
                .shape,
            "x");
  const Expr threads = named_constant("threads", thresholds::scattering_block);
  const Var shape = site.names.fresh("team", records::dim3);
  launcher.push_back(make(Declare{
      shape, call(shape.type, Intrinsic::Dim3, {lanes, cast(lanes.type(), threads) / lanes})}));
  return Team{shape, thresholds::scattering_block};
}

CutSweep cut_for_teams(const Nest& nest, const Cutting& cutting, KernelSite& site) {
  const MainSweep spread = main_sweep(nest);
  CutSweep cut;
  cut.team = declare_scattering_team(cut.setup, spread, site);
  if (!cut.team) cut.team = declare_streaming_team(cut.setup, spread, cutting.longer_than, site);
  const bool is_nested = sweep_directly_in(*as_sweep(nest.body.front())) != nullptr;
  const int waves = contains_stmt<Evaluate>(nest.body) ? thresholds::scattering_waves
                    : is_nested                        ? thresholds::nested_waves
                    : cutting.combines_again           ? thresholds::combining_waves
                                                       : thresholds::streaming_waves;
  const Expr wanted =
      card_threads() *
      named_constant("waves", site.context.tuning.waves > 0 ? site.context.tuning.waves : waves) /
      cut.team->launched_threads();
  const Expr stride = named_constant("stride_cells", spread.cells) * streaming_threads(site);

  Nest levels = levels_of(nest);
  std::vector<Expr> lengths;
  lengths.reserve(levels.loops.size());
  for (const ForLoop& loop : levels.loops) lengths.push_back(most_trips_in(nest, loop));
  Nest parts;
  Block bounds;
  for (size_t at = levels.loops.size(); at-- > 0;) {
    ForLoop& loop = levels.loops[at];
    Expr others = iteration_count(nest) * iteration_count(parts);
    for (size_t outer = 0; outer < at; ++outer) others = others * lengths[outer];
    const Runs runs = declare_runs(cut.setup, loop.counter, lengths[at], others, wanted,
                                   holds_sweep(loop.body) ? index_constant(1) : stride,
                                   cutting.combines_again, site.names);
    const Var part = site.names.derived(loop.counter, "part", index_type);
    parts.loops.insert(parts.loops.begin(),
                       {part, index_constant(0), runs.parts, {}, Binding::Parallel});
    if (at > 0) loop.begin = without_traps(loop.begin);
    if (at > 0) loop.end = without_traps(loop.end);
    const Block own = narrow_to_part(loop, part, runs.run, site.names);
    bounds.insert(bounds.begin(), own.begin(), own.end());
  }
  cut.nest = {nest.loops, bounds};
  cut.nest.loops.insert(cut.nest.loops.end(), parts.loops.begin(), parts.loops.end());
  append(cut.nest.body, levels.to_block());
  cut.parts = iteration_count(parts);
  cut.part = iteration_number(parts);
  return cut;
}

CutSweep cut_for_threads(const Nest& nest, KernelSite& site) {
  ForLoop loop = *as_sweep(nest.body.front());
  const int grain = contains_stmt<ForLoop, While>(loop.body) ? 1 : main_sweep(nest).cells;
  CutSweep cut;
  const Runs runs =
      declare_runs(cut.setup, loop.counter, most_trips_in(nest, loop), iteration_count(nest),
                   column_threads(), named_constant("stride_cells", grain), false, site.names);
  const Var part = site.names.derived(loop.counter, "part", index_type);
  cut.nest = {nest.loops};
  if (nest.loops.empty()) {
    cut.nest.loops = {{part, index_constant(0), runs.parts, {}, Binding::Parallel}};
  } else {
    const Var slot = site.names.fresh("slot", index_type);
    const std::vector<ForLoop> loops = {{part, index_constant(0), runs.parts}, nest.loops.back()};
    cut.nest.loops.back() = {
        slot, index_constant(0), product_of(trip_counts(loops)), {}, Binding::Parallel};
    cut.counters = unfold(slot, loops);
  }
  if (has_selection(nest.body)) {
    cut.nest.body = narrow_to_part(loop, part, runs.run, site.names);
  } else {
    // Parts take turns, so that neighbouring threads read on from one row into the next.
    const Var turn = site.names.fresh("turn", index_type);
    const Expr iteration = loop.begin + part + turn * Expr(runs.parts);
    loop.body.insert(loop.body.begin(), make(Declare{loop.counter, iteration}));
    loop = {turn, index_constant(0), tiles_in(trip_count(loop) - part, runs.parts), loop.body};
  }
  loop.binding = Binding::Serial;
  cut.nest.body.push_back(make(with_loads_in_flight(loop)));
  cut.parts = runs.parts;
  cut.part = part;
  return cut;
}

}  // namespace

CutSweep cut_sweep(const Nest& nest, const Cutting& cutting, KernelSite& site) {
  return cutting.walk == Walk::Rows ? cut_for_teams(nest, cutting, site)
                                    : cut_for_threads(nest, site);
}

Expr column_threads() {
  return card_threads() / named_constant("column_share", thresholds::column_share);
}

ForLoop with_loads_in_flight(ForLoop loop) {
  const bool only_loads = !contains_stmt<ForLoop, While>(loop.body) && !writes_memory(loop.body);
  if (only_loads && !evaluate(trip_count(loop))) loop.binding = Binding::Unrolled;
  return loop;
}

}  // namespace heddle
