#include "generator/gpu/plan/teams/find_sweeps.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/analysis/windows.h"
#include "generator/gpu/plan/borders/interior.h"
#include "generator/gpu/plan/candidate.h"
#include "generator/gpu/plan/teams/cut_sweep.h"
#include "generator/gpu/plan/teams/recompute_stores.h"
#include "generator/gpu/plan/teams/split_sweeps.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/parallelize/place_region.h"
#include "generator/parallelize/reductions/align_rows.h"
#include "generator/parallelize/reductions/free_ties.h"
#include "generator/parallelize/reductions/inline_row_temporaries.h"
#include "generator/parallelize/reductions/mark_scans.h"
#include "generator/parallelize/reductions/mark_sweeps.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/teams.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Whether, in place, each load of the input still sees what was there before the kernel.
bool reads_input_first(const Block& block, const Var& input, const Var& output) {
  bool has_stored = false;
  for (const Stmt& stmt : block) {
    const bool loads = used_vars({stmt}).contains(input.name);
    const bool stores = stored_arrays({stmt}).contains(output.name);
    const bool repeats = stmt.as<While>() || (stmt.as<ForLoop>() && !as_sweep(stmt));
    if (loads && (has_stored || (stores && repeats))) return false;
    for (const Block* body : bodies_of(stmt)) {
      if (!reads_input_first(*body, input, output)) return false;
    }
    has_stored |= stores;
  }
  return true;
}

bool survives(const Expr& in_place, const Block& body) {
  bool stays_parallel = true;
  visit_stmts(as_if(in_place, body), [&](const Stmt& stmt) {
    if (const ForLoop* sweep = as_sweep(stmt))
      stays_parallel &= is_scan(*sweep) ? is_sound_scan(*sweep) : is_surely_parallel(stmt);
  });
  return stays_parallel && reads_input_first(body, input_of(in_place), output_of(in_place));
}

// Each thread of a team tests a loop's condition, and none may store before all have.
bool tests_written_memory(const Block& body) {
  bool found = false;
  visit_stmts(body, [&](const Stmt& stmt) {
    found |= stmt.as<While>() && contains_expr<Load>(stmt.as<While>()->condition) &&
             writes_memory({stmt}) && holds_sweep({stmt});
  });
  return found;
}

// The parallel loops as sweeps of one team. The order of the loops now ranks the iterations.
Block as_sweeps(Nest nest) {
  for (ForLoop& loop : nest.loops) loop.binding = Binding::Team;
  return rewrite_stmts(nest.to_block(), [](const Stmt& stmt) -> Block {
    if (!stmt.as<Reduce>() || !stmt.as<Reduce>()->order) return {stmt};
    Reduce reduce = *stmt.as<Reduce>();
    reduce.order = {};
    return {make(reduce, stmt.location())};
  });
}

// The kernel with each iteration on one thread. Of a reduction, a thread takes many.
Block without_teams(KernelSite& site) {
  if (holds_scan(site.kernel.body)) return in_order(in_sequence(site.kernel.body));
  if (!contains_stmt<Reduce>(site.nest.body)) return site.unchanged();
  ForLoop sweep = *as_sweep(as_sweeps(site.nest).front());
  sweep.body = with_binding(sweep.body, Binding::Team, Binding::Serial);
  const Block checked = with_range_checks({make(sweep)}, site.kernel.in_place, site.names);
  return split_sweeps({{}, with_results_in_variables(checked, site.names)}, {Walk::Columns}, site);
}

// Whether the bounds of the main sweep come from data, inside loops over a patch of a grid.
bool walks_nearby_lists(const Nest& nest) {
  const MainSweep sweep = main_sweep(nest);
  return !sweep.length && sweep.loops.size() > nest.loops.size() + 2;
}

class SweepFinder {
 public:
  explicit SweepFinder(KernelSite& site) : site_(site) {}

  Block run() {
    const Nest& nest = site_.nest;
    if (nest.loops.empty() && holds_scan(nest.body)) return on_teams(nest);
    if (nest.loops.empty() || contains_stmt<Dot>(nest.body)) return site_.unchanged();
    if (contains_stmt<Reduce, Evaluate>(nest.body))
      return on_teams({{}, choose_sweeps(marked(as_sweeps(nest)), 0).body});
    if (site_.context.tuning.plan == plain_planner) return site_.unchanged();
    // A thread for each result reads a window's cells as its neighbours do.
    const Nest interior = has_only_own_loops(nest) ? interior_of(nest).value_or(nest) : nest;
    const bool has_window = has_window_along_threads(interior);
    if (!window_loops(interior).empty() &&
        std::ranges::all_of(stmts_in<ForLoop>(interior.body), is_short_window))
      return site_.unchanged();
    if (!has_window) site_.nest.body = with_rows_from_zero(nest);
    site_.kernel.body = nest.to_block();
    const Block body = with_first_cells(marked(inline_row_temporaries(nest.body), nest.loops));
    if (const auto scans = with_scans(body)) return scanning({nest.loops, *scans});
    if (!holds_sweep(body) || tests_written_memory(body)) return site_.unchanged();
    const SweepChoice rows = choose_sweeps(body, 1);
    if (has_window || !coalesces_better(rows)) {
      site_.decline("no team of threads: a thread for each iteration coalesces at least as well");
      return in_parts({nest.loops, rows.body});
    }
    if (walks_nearby_lists({nest.loops, rows.body}))
      return declining("the lists in a grid's cells are short, and neighbours read the same ones");
    if (rows.has_serial_work) return declining("another inner loop must keep its order");
    return on_teams({nest.loops, rows.body});
  }

 private:
  Block marked(const Block& body, const std::vector<ForLoop>& around = {}) const {
    return mark_sweeps(body, site_.context.strict_fp, site_.names, around);
  }

  bool coalesces_better(const SweepChoice& rows) const {
    ForLoop innermost = site_.nest.loops.back();
    innermost.body = site_.nest.body;
    return rows.scattered_bytes < scattered_bytes(innermost, 0);
  }

  // The marked body with its scans too, if it has any and teams should run it.
  std::optional<Block> with_scans(const Block& marked) const {
    const Block body = mark_scans(marked, site_.context.strict_fp, site_.names);
    if (!holds_scan(body) || tests_written_memory(body)) return {};
    const SweepChoice rows = choose_sweeps(body, 1);
    if (rows.has_serial_work || !coalesces_better(rows)) return {};
    return rows.body;
  }

  // Teams coalesce a scan's stores. With none, they serve only where rows are few.
  Block scanning(const Nest& nest) {
    const Block by_threads = site_.unchanged();
    const Block by_teams = on_teams(nest);
    bool stores = !nest.is_rectangular();
    visit_stmts(nest.body, [&](const Stmt& it) { stores |= as_sweep(it) && writes_memory({it}); });
    if (stores) return by_teams;
    const Expr many =
        card_multiprocessors() * named_constant("walked_scans", thresholds::walked_scans);
    return either(less(iteration_count(nest), many), by_teams, by_threads);
  }

  Block declining(const std::string& why) const {
    site_.decline("no team of threads: " + why);
    return without_teams(site_);
  }

  // The tests that no arrays are one which must not be, for `body`.
  std::vector<Expr> exclude_in_place(const Block& body) {
    std::vector<Expr> tests;
    std::erase_if(site_.kernel.in_place, [&](const Expr& in_place) {
      if (survives(in_place, body)) return false;
      tests.push_back(binary(BinaryOp::NotEqual, input_of(in_place), output_of(in_place)));
      return true;
    });
    return tests;
  }

  Block on_teams(const Nest& nest) {
    Names trial_names = site_.names;
    const auto plain = with_plain_reductions(nest.body, trial_names);
    const Block checked = with_range_checks(nest.body, site_.kernel.in_place, trial_names);
    if (!plain || !with_plain_reductions(checked, trial_names))
      return declining("a loop that meets a NaN could not run again");
    KernelSite original = site_;
    const std::vector<Expr> tests = exclude_in_place(*plain);
    site_.kernel.root = RootOperation::Sweeps;
    site_.remark("a team of threads shares loop '" +
                 stem_of(main_sweep(nest).loops.back().counter.name) + "'");
    Block teams = {site_.with_body(nest.to_block())};
    if (tests.empty()) return teams;
    return {make(IfThenElse{all_of(tests), teams, without_teams(original)})};
  }

  Block in_parts(Nest nest) {
    Nest whole = site_.nest;
    for (Stmt& stmt : whole.body) {
      if (stmt.as<ForLoop>())
        stmt = make(with_loads_in_flight(*stmt.as<ForLoop>()), stmt.location());
    }
    Block original = {site_.with_body(whole.to_block())};
    const auto plain = with_plain_reductions(nest.body, site_.names);
    if (!plain) return original;
    if (!can_split({nest.loops, *plain})) return original;

    std::vector<Expr> tests = exclude_in_place(*plain);
    nest.body = with_free_ties(with_range_checks(*plain, site_.kernel.in_place, site_.names));
    tests.push_back(less(iteration_count(nest), column_threads() / 2));
    tests.push_back(binary(BinaryOp::Greater, cast(index_type, main_sweep(nest).work),
                           cast(index_type, named_constant("longest_whole_column",
                                                           thresholds::longest_whole_column))));
    const Expr pays = simplify(all_of(tests));
    if (constant_value(pays) == 0) return original;
    site_.remark("with few threads, the inner loops are cut into parts");
    return either(pays, split_sweeps(recompute_stores(nest, site_), {Walk::Columns}, site_),
                  original);
  }

  KernelSite& site_;
};

}  // namespace

Program find_sweeps(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    return site.kernel.plan ? site.unchanged() : SweepFinder(site).run();
  });
}

}  // namespace heddle
