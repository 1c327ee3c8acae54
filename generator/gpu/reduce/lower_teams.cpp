#include "generator/gpu/reduce/lower_teams.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/reduce/group_code.h"
#include "generator/gpu/reduce/held_row.h"
#include "generator/gpu/reduce/reduce_over.h"
#include "generator/gpu/reduce/walk_sweep.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/separate_hazards.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/parallelize/nests/unfold.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The sweep with those directly inside it, if the threads need combine only once for them all.
std::optional<Nest> as_one_sweep(const Stmt& stmt) {
  if (!as_sweep(stmt)) return {};
  Nest nest{{*as_sweep(stmt)}};
  const bool keeps_order = has_selection({stmt});
  while (!keeps_order && sweep_directly_in(nest.loops.back()))
    nest.loops.push_back(*sweep_directly_in(nest.loops.back()));
  nest.body = nest.loops.back().body;
  return holds_sweep(nest.body) ? std::nullopt : std::optional(nest);
}

class TeamWriter {
 public:
  TeamWriter(KernelSite& site, SweepWalker walker) : site_(site), walker_(std::move(walker)) {
    if (is_held(plan_)) held_.emplace(site);
  }

  Block run() { return launch(one_iteration()); }

  Block one_iteration() {
    const Block& body = site_.nest.body;
    const auto tail = std::ranges::find_if(body.rbegin(), body.rend(), [](const Stmt& it) {
                        return holds_sweep({it}) || is_seldom(it);
                      }).base();
    Block code = with_results_shared({body.begin(), tail});
    if (tail != body.end()) append_under(is_first_, in_sequence({tail, body.end()}), code);
    Block kernel = held_ ? held_->prologue() : Block{};
    append(kernel, spread(with_waits(code)));
    return kernel;
  }

 private:
  // Leaves each sweep one statement, whose iterations share nothing unless it is a scan.
  Block with_results_shared(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) {
      if (as_sweep(stmt) && is_scan(*as_sweep(stmt))) {
        share({{*as_sweep(stmt)}, as_sweep(stmt)->body}, {}, code);
      } else if (const auto sweep = as_one_sweep(stmt)) {
        share(*sweep, held_ ? held_->rank() : Expr(), code);
      } else if (const ForLoop* seldom = as_seldom_sweep(stmt)) {
        share({{one_by_one(*seldom)}, seldom->body}, {}, code);
      } else if (holds_sweep({stmt}) || is_seldom(stmt) || stores_and_assigns(stmt)) {
        code.push_back(entered_by_all(stmt));
      } else if (writes_memory({stmt}) && !waits(stmt)) {
        append_under(is_first_, in_sequence({stmt}), code);
      } else {
        append(code, in_sequence({stmt}));
      }
    }
    return code;
  }

  // `rank` is that of a thread which meets its iterations in order.
  void share(Nest sweep, const Expr& rank, Block& code) {
    const Group team{[](const Var& value, const Expr& combiner, const Expr& spare) {
                       return call(value.type, Intrinsic::AcrossTeam, {value, combiner, spare});
                     },
                     rank ? rank : sweep.loops.back().counter, static_cast<bool>(rank)};
    const SharedLoop loop = reduce_over(team, sweep.body, code, site_.names);
    sweep.body = loop.body;
    append(code, loop.before);
    append(code, sweep.to_block());
    append(code, loop.after);
  }

  ForLoop one_by_one(ForLoop loop) const {
    loop.begin = loop.begin + team_thread();
    loop.step = cast(loop.counter.type, team_size());
    // A lone team has registers to spare, and all of a long array to read.
    if (site_.nest.loops.empty()) loop.binding = Binding::Serial;
    return loop;
  }

  // The team waits at the end of a seldom branch, so that the usual path need not.
  Stmt entered_by_all(Stmt stmt) {
    const bool is_rare = stmt.as<IfThenElse>() && is_seldom(stmt);
    if (const ForLoop* sweep = as_sweep(stmt)) {
      ForLoop loop = *sweep;
      loop.binding = Binding::Serial;
      stmt = make(loop, stmt.location());
    }
    return map_bodies(stmt, [&](const Block& body) {
      Block code = with_results_shared(body);
      const bool has_waited =
          !code.empty() && is_seldom(code.back()) && code.back().as<IfThenElse>();
      if (is_rare && !has_waited && may_meet(body, site_.nest.body)) code.push_back(sync_team());
      return code;
    });
  }

  bool may_meet(const Block& some, const Block& others) const {
    return share_an_array(some, others, [&](const Var& a, const Var& b) {
      return may_be_one(a, b, site_.kernel.in_place);
    });
  }

  Block with_waits(const Block& code) const {
    const auto is_firsts = [&](const Stmt& it) { return is_under(is_first_, it); };
    const auto is_open = [&](const Stmt& stmt) {
      bool found = false;
      visit_stmts({stmt},
                  [&](const Stmt& it) { found |= as_sweep(it) || is_firsts(it) || waits(it); });
      return found && !as_sweep(stmt) && !is_firsts(stmt);
    };
    const auto conflict = [&](Block earlier, const Stmt& later) {
      if (is_firsts(later)) std::erase_if(earlier, is_firsts);
      return std::ranges::any_of(earlier, [&](const Stmt& it) { return may_meet({it}, {later}); });
    };
    return separate_hazards(code, {is_open, conflict, {sync_team()}, waits});
  }

  Block spread(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) {
      const ForLoop* sweep = as_sweep(stmt);
      if (sweep && (is_scan(*sweep) || !holds_sweep(sweep->body))) {
        append(code, held_ ? held_->spread(*sweep) : walker_(*sweep));
      } else {
        append(code, in_sequence({map_bodies(stmt, [&](const Block& it) { return spread(it); })}));
      }
    }
    return code;
  }

  // Threads with nothing to do leave, unless their block has bins to look after.
  Block only_within(const ForLoop& loop, Block body) const {
    if (contains_stmt<Evaluate>(site_.nest.body))
      return {make(IfThenElse{less(loop.counter, loop.end), body})};
    body.insert(body.begin(),
                make(IfThenElse{binary(BinaryOp::GreaterEqual, loop.counter, loop.end),
                                {make(Exit{ExitKind::Return})}}));
    return body;
  }

  // A team for each iteration of the parallel loops.
  Block launch(Block body) const {
    const std::vector<ForLoop>& loops = site_.nest.loops;
    site_.kernel.grid = int_constant(1);
    if (loops.empty()) return {site_.with_body(body)};

    const Expr teams = count_along(plan_.layout.lanes, static_cast<int>(loops.size()) - 1);
    const bool shares_blocks = evaluate(teams) != 1;
    Expr number = cast(index_type, grid_query(GridValue::BlockIndex, 0));
    if (shares_blocks) number = number * teams + grid_query(GridValue::ThreadIndex, 1);
    if (plan_.tickets) number = call(index_type, Intrinsic::TakeTicket, {plan_.tickets});
    const bool is_named = plan_.tickets || (shares_blocks && loops.size() > 1);
    const Var named = site_.names.fresh("team_number", index_type);
    std::vector<Expr> trips;
    trips.reserve(loops.size());
    for (size_t at = 0; at < loops.size(); ++at)
      trips.push_back(simplify(without_traps(most_trips(loops, at, site_.kernel.body)->to_expr())));
    const Block counters = unfold(is_named ? named : number, loops, trips);

    // A bound is worked out only where the counters in it are in range.
    const Domain launcher(site_.kernel.body);
    for (size_t at = loops.size(); at-- > 0;) {
      if ((at == 0 && shares_blocks) || !launcher.is_parameter(loops[at].begin + loops[at].end))
        body = only_within(loops[at], body);
      body.insert(body.begin(), counters[loops.size() - 1 - at]);
    }
    body.insert(body.begin(), declare(named, number));
    Expr blocks = product_of(trips);
    if (shares_blocks) blocks = tiles_in(blocks, field(site_.kernel.block, "y"));
    const Var grid = site_.names.fresh("grid", records::dim3);
    site_.kernel.grid = grid;
    return {declare(grid, call(grid.type, Intrinsic::GridOf, {blocks})), site_.with_body(body)};
  }

  KernelSite& site_;
  const SweepWalker walker_;
  const Plan& plan_ = *site_.kernel.plan;
  const Expr is_first_ = binary(BinaryOp::Equal, team_thread(), constant(unsigned_type, 0));
  std::optional<HeldRow> held_;
};

}  // namespace

Block team_code(KernelSite& site, const SweepWalker& walker) {
  return TeamWriter(site, walker).one_iteration();
}

Program lower_teams(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const bool has_teams = site.kernel.plan && holds_sweep(site.nest.body);
    const auto walker = [&](const ForLoop& sweep) { return walk_sweep(sweep, site); };
    return has_teams ? TeamWriter(site, walker).run() : site.unchanged();
  });
}

}  // namespace heddle
