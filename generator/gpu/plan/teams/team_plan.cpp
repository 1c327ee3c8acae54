#include "generator/gpu/plan/teams/team_plan.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/gpu/plan/vector_plan.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/target/thresholds/teams.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// A store of a scan that is no vector's, as at a running count, leaves the loads free to be.
VectorPlan vectors_of(const ForLoop& sweep, std::vector<ForLoop> loops, const Target& target) {
  loops.push_back(sweep);
  if (!is_scan(sweep)) return plan_vectors({loops, in_sequence(sweep.body)}, target);
  VectorPlan plan = plan_vectors({loops, sweep.body}, target);
  const Block updates = aggregate_of(sweep.body);
  if (plan.refusal.empty() || intersect(used_vars(updates), stored_arrays(sweep.body))) return plan;
  return plan_vectors({loops, updates}, target);
}

// The sweep, with the declarations and the test at its top outside it, where all steps share them.
Block with_shared_work_first(ForLoop sweep, const SourceLocation& location) {
  const Stmt first = sweep.body.front();
  const auto varies = [&](const Expr& it) { return uses(it, sweep.counter); };
  const auto* branch = sweep.body.size() == 1 ? first.as<IfThenElse>() : nullptr;
  if (branch && branch->else_body.empty() && !varies(branch->condition)) {
    sweep.body = branch->then_body;
    return {make(IfThenElse{branch->condition, with_shared_work_first(sweep, location)})};
  }
  const auto* it = first.as<Declare>();
  if (!it || !it->value || varies(it->value) || assigned_vars(sweep.body).contains(it->var.name))
    return {make(sweep, location)};
  sweep.body.erase(sweep.body.begin());
  return concat({{first}, with_shared_work_first(sweep, location)});
}

// A row that is added to another can then move as vectors.
Block with_scattered_rows_plain(const Stmt& stmt) {
  const ForLoop* sweep = as_sweep(stmt);
  if (!sweep || !contains_stmt<Evaluate>(sweep->body) ||
      contains_stmt<Store, Reduce, ForLoop, Exit>(sweep->body))
    return {stmt};
  const Block plain = with_shared_work_first(*sweep, stmt.location());
  if (as_sweep(plain.front())) return {stmt};
  return {make(IfThenElse{less(sweep->begin, sweep->end), plain})};
}

Block with_own_counters(const Block& block, std::vector<ForLoop>& sweeps, Names& names) {
  Block code;
  for (Stmt stmt : block) {
    const ForLoop* sweep = as_sweep(stmt);
    if (!sweep || (holds_sweep(sweep->body) && !is_scan(*sweep))) {
      stmt =
          map_bodies(stmt, [&](const Block& it) { return with_own_counters(it, sweeps, names); });
    } else {
      const Var counter = sweep->counter;
      if (std::ranges::count(sweeps, counter, &ForLoop::counter) > 0)
        stmt = rename({stmt}, counter, names.fresh(stem_of(counter.name), counter.type)).front();
      sweeps.push_back(*as_sweep(stmt));
    }
    code.push_back(stmt);
  }
  return code;
}

}  // namespace

Expr Team::launched_threads() const {
  return cast(index_type, shape.type().is_integer() ? shape : field(shape, "x"));
}

Team whole_block(const Expr& threads) {
  return {threads, static_cast<int>(*evaluate(threads)), true, threads};
}

Team declare_team(Block& launcher, const char* name, const Expr& length, const Expr& cells,
                  const Expr& most_threads, Names& names) {
  const Var shape = names.fresh(name, records::dim3);
  launcher.push_back(
      make(Declare{shape, call(shape.type, Intrinsic::TeamFor, {length, cells, most_threads})}));
  return {shape, static_cast<int>(*evaluate(most_threads))};
}

Expr streaming_threads(const KernelSite& site) {
  const int asked = site.context.tuning.team;
  return named_constant("stride_threads", asked >= thresholds::narrow_teams_block
                                              ? asked
                                              : thresholds::streaming_team);
}

Team declare_streaming_team(Block& launcher, const MainSweep& sweep, int64_t longer_than,
                            KernelSite& site) {
  if (sweep.length) {
    Team team =
        declare_team(launcher, "team", sweep.length, named_constant("stride_cells", sweep.cells),
                     streaming_threads(site), site.names);
    team.fills_a_block = longer_than >= int64_t{sweep.cells} * site.context.target.warp_lanes;
    return team;
  }
  const Expr threads = named_constant("threads", thresholds::guessed_team);
  const Expr teams = named_constant("teams", thresholds::guessed_teams_a_block);
  const Var shape = site.names.fresh("team", records::dim3);
  launcher.push_back(make(Declare{shape, call(shape.type, Intrinsic::Dim3, {threads, teams})}));
  return {shape, thresholds::streaming_team, false, threads};
}

TeamKernel::TeamKernel(const KernelSite& site, Nest whole, const Team& team)
    : nest(std::move(whole)), kernel(site.kernel) {
  nest.body =
      with_own_counters(rewrite_stmts(nest.body, with_scattered_rows_plain), sweeps, site.names);
  kernel.body = nest.to_block();
  kernel.root = RootOperation::Sweeps;
  kernel.threads = team.most_threads;
  kernel.block = nest.loops.empty() ? cast(unsigned_type, team.launched_threads()) : team.shape;
  for (const ForLoop& loop : nest.loops) plan.axes.push_back(loop.counter);
  for (const ForLoop& sweep : sweeps) plan.axes.push_back(sweep.counter);
  const int axis = static_cast<int>(nest.loops.size());
  plan.layout.lanes = {{axis, team.threads, constant(int_type, 1)}};
  if (!nest.loops.empty() && !team.fills_a_block)
    plan.layout.then(&Layout::lanes, axis - 1, grid_query(GridValue::BlockSize, 1));
}

void TeamKernel::stride_in_vectors(const KernelSite& site) {
  const Digits threads = std::exchange(plan.layout.lanes, {});
  const size_t heard = site.context.diagnostics.all().size();
  for (const ForLoop& sweep : sweeps) {
    if (sweep.counter.type != index_type) continue;
    const VectorPlan vectors = vectors_of(sweep, nest.loops, site.context.target);
    if (vectors.refusal.empty()) {
      vectors.add_to(plan, plan.axis_of(sweep.counter));
    } else {
      site.decline("not vectorized: " + vectors.refusal);
    }
  }
  kernel.remarks = remarks_at(site.location, heard, site.context);
  for (const Digit& digit : threads) plan.layout.then(&Layout::lanes, digit.axis, digit.extent);
}

void TeamKernel::hold(const RowPlan& rows, const Holding& holding, const std::vector<Holding>& all,
                      const Target& target) {
  const bool has_brief = !all.front().is_long;
  const Expr is_long =
      all.back().is_long
          ? Expr(ExprNode{bool_type, IntConst{holding.is_long ? 1 : 0, has_brief ? "is_long" : ""}})
          : Expr();
  Digit& lane = plan.layout.lanes.front();
  const Expr threads = cast(int_type, lane.extent);
  const Expr lanes = constant(int_type, target.warp_lanes);
  const Expr count = named_constant("cells", holding.cells);
  lane.extent =
      all.front().lanes == all.back().lanes ? lanes : named_constant("lanes", holding.lanes);
  if (std::ranges::any_of(all, &Holding::prefetches)) {
    int64_t bytes = 0;
    for (const RowStream& it : rows.streams)
      bytes += is_held(it) ? it.array.type.element_bytes() * holding.capacity() : 0;
    plan.ahead = named_constant(
        "ahead", holding.prefetches && bytes > 0 ? thresholds::prefetch_bytes / bytes : 0);
  }
  kernel.threads = std::max(holding.threads, thresholds::narrow_teams_block);
  kernel.resident_blocks = std::max(1, target.registers / holding.registers / kernel.threads);
  plan.layout.registers = {{lane.axis, count, lane.extent}};
  plan.layout.warps = {{lane.axis, threads / lane.extent, lanes * count}};
  plan.peels = is_long;

  for (size_t number = 0; number < sweeps.size(); ++number) {
    const Substitution own = {{rows.sweep(0).counter.name, sweeps[number].counter}};
    for (const RowStream& row : rows.streams) {
      const StreamUse& use = row.uses[number];
      const bool is_batched = is_long && row.is_broadcast && use.is_loaded;
      if (!is_batched && !(is_held(row) && use.is_used)) continue;
      Stream& stream =
          plan.streams.emplace_back(row.array, substitute(row.subscript, own), Route::Registers,
                                    plan.axis_of(sweeps[number].counter));
      stream.is_loaded = use.is_loaded && (is_batched || row.first_use() == number);
      stream.is_stored = row.last_store() == number;
      if (!is_batched) continue;
      const int batch = holding.is_long ? thresholds::batch_cells : 1;
      stream.layout.registers = {{stream.at, named_constant("batch", batch), lane.extent}};
    }
  }
}

Stmt TeamKernel::named(const std::string& role, std::string summary, const KernelSite& site) {
  if (!role.empty()) kernel.label = site.label_for(role);
  kernel.summary = std::move(summary);
  kernel.plan = std::make_shared<Plan>(plan);
  return make(kernel, site.location);
}

Block with_few_trips(const Block& code) {
  return rewrite_stmts(code, [](const Stmt& stmt) -> Block {
    const ForLoop* sweep = as_sweep(stmt);
    if (!sweep) return {stmt};
    const Var counter{sweep->counter.name, int_type};
    const Block body = substitute(sweep->body, {{counter.name, cast(index_type, counter)}});
    return {make(ForLoop{counter, cast(int_type, sweep->begin), cast(int_type, sweep->end), body,
                         Binding::Team})};
  });
}

Block combine_parts(const Nest& nest, const std::string& role, int parts_a_thread,
                    KernelSite& site) {
  Block code;
  const Team team = declare_team(
      code, "team", main_sweep(nest).length, named_constant("parts_a_thread", parts_a_thread),
      named_constant("most_combiners", site.context.target.block_threads), site.names);
  TeamKernel kernel(site, {nest.loops, with_few_trips(nest.body)}, team);
  kernel.stride_in_vectors(site);
  code.push_back(kernel.named(role, "A team combines the parts' results, in a fixed order.", site));
  return code;
}

}  // namespace heddle
