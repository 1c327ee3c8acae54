#include "generator/gpu/plan/teams/split_sweeps.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/gpu/plan/teams/cut_scan.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/parallelize/reductions/partial.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/target/thresholds/teams.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

VarSet defined_by(const Block& block) {
  VarSet vars = declared_vars(block);
  vars.merge(assigned_vars(block));
  return vars;
}

Block sweeps_in(Block block) {
  std::erase_if(block, [](const Stmt& it) { return !as_sweep(it); });
  return block;
}

// `code` after those of the `earlier` statements that give it its values.
Block with_inputs(const Block& earlier, Block code) {
  VarSet needed = free_vars(code);
  for (const Stmt& stmt : std::views::reverse(earlier)) {
    if (!intersect(defined_by({stmt}), needed)) continue;
    const auto* assign = stmt.as<Assign>();
    if (assign) needed.erase(assign->var.name);
    needed.merge(assign ? used_vars(assign->value) : free_vars({stmt}));
    code.insert(code.begin(), stmt);
  }
  // A first value that was left out takes its declaration with it.
  VarSet declared;
  for (Stmt& stmt : code) {
    const auto* assign = stmt.as<Assign>();
    if (assign && !declared.contains(assign->var.name))
      stmt = make(Declare{assign->var, assign->value}, stmt.location());
    declared.merge(declared_vars({stmt}));
  }
  return code;
}

// What the kernels of a sweep are named after: its first result, or else an array that it fills.
std::string subject_of(const Stmt& sweep) {
  const std::vector<Reduce> results = reductions_out_of({sweep});
  if (!results.empty()) return stem_of(holder_of(results.front().cells.front()).name);
  const VarSet stored = stored_arrays({sweep});
  return stored.empty() ? "loop" : stem_of(stored.begin()->first);
}

class Splitter {
 public:
  Splitter(Nest nest, Cutting cutting, KernelSite& site)
      : nest_(std::move(nest)), cutting_(cutting), site_(site) {
    Block earlier = sweeps_in(nest_.body);
    earlier.pop_back();
    cutting_.combines_again = !reductions_out_of(earlier).empty() && !holds_scan(nest_.body);
  }

  Block run() {
    for (auto at = nest_.body.begin(); at != nest_.body.end(); ++at) {
      const ForLoop* sweep = as_sweep(*at);
      if (!sweep) {
        put_off(*at);
        continue;
      }
      const Block rest(at, nest_.body.end());
      if (is_scan(*sweep) || !may_overtake({*at})) run_waiting(rest);
      if (sweeps_in(nest_.body).size() > 1) subject_ = subject_of(*at) + "_";
      if (is_scan(*sweep)) {
        const CutScan scan =
            cut_scan({nest_.loops, {*at}}, free_vars({at + 1, nest_.body.end()}), site_);
        run_in_parts(*sweep, scan.cut);
        append(repeated_, scan.reloads);
      } else if (can_run_on_grid(*at)) {
        run_on_grid(*sweep);
      } else {
        run_in_parts(*sweep, cut_sweep({nest_.loops, {*at}}, cutting_, site_));
      }
    }
    run_waiting({});
    return launcher_;
  }

 private:
  VarSet changed_by(const Block& block) const {
    return changing_arrays(block, site_.kernel.in_place);
  }

  // Only a team can combine parts again, and a scan's are too short for that. A loop in order would
  // hold it up.
  void put_off(const Stmt& stmt) {
    const Block alone = {stmt};
    const bool is_brief = as_sweep(stmt) ? cutting_.walk == Walk::Rows && !holds_scan(nest_.body)
                                         : !contains_stmt<ForLoop, While, Comment>(alone);
    const VarSet used = free_vars(alone);
    const bool can_repeat = is_brief && !writes_memory(alone) &&
                            !intersect(used, changed_by(nest_.body)) &&
                            !intersect(used, defined_by(waiting_)) &&
                            !intersect(assigned_vars(alone), free_vars(waiting_));
    (can_repeat ? repeated_ : waiting_).push_back(stmt);
  }

  // Whether the sweep may run before the code that waits for a kernel.
  bool may_overtake(const Block& sweep) const {
    VarSet changed = changed_by(waiting_);
    changed.merge(defined_by(waiting_));
    VarSet read = free_vars(sweep);
    for (const auto& [name, result] : assigned_vars(sweep)) read.erase(name);
    const VarSet stored = changed_by(sweep);
    return !intersect(changed, read) && !intersect(changed, stored) &&
           !intersect(stored, used_vars(waiting_));
  }

  void run_waiting(const Block& later) {
    Block code = std::exchange(waiting_, {});
    Block reloads;
    const VarSet needed = free_vars(later);
    for (const auto& [name, var] : defined_by(code)) {
      if (!needed.contains(name)) continue;
      if (!saved_.contains(name)) {
        saved_[name] = site_.names.derived(var, "saved", pointer_to(var.type.scalar));
        launcher_.push_back(
            make(Allocate{saved_[name], {iteration_count(nest_)}, Memory::Scratch}));
      }
      code.push_back(make(Store{saved_[name], {iteration_number(nest_)}, var}));
      reloads.push_back(make(Assign{var, load(saved_[name], {iteration_number(nest_)})}));
    }
    const Nest nest{nest_.loops, *with_plain_reductions(with_inputs(repeated_, code), site_.names)};
    append(repeated_, reloads);
    if (!writes_memory(nest.body)) return;
    if (holds_sweep(nest.body))
      return append(launcher_,
                    combine_parts(nest, subject_ + "combine", thresholds::parts_a_thread, site_));
    launcher_.push_back(
        make(on_threads("setup", "The code between the inner loops.", nest), site_.location));
  }

  Kernel on_threads(const std::string& role, std::string summary, const Nest& nest) const {
    Kernel kernel{site_.label_for(role), std::move(summary), nest.to_block()};
    kernel.in_place = site_.kernel.in_place;
    return kernel;
  }

  // Its loop would go outside the columns'.
  bool can_run_on_grid(const Stmt& stmt) const {
    const ForLoop& sweep = *as_sweep(stmt);
    return cutting_.walk == Walk::Columns && reductions_out_of({stmt}).empty() &&
           !uses(sweep.begin + sweep.end, nest_.loops.back().counter);
  }

  void run_on_grid(ForLoop sweep) {
    Nest nest{nest_.loops, with_inputs(repeated_, in_sequence(std::exchange(sweep.body, {})))};
    sweep.binding = Binding::Parallel;
    nest.loops.insert(nest.loops.end() - 1, sweep);
    launcher_.push_back(
        if_it_has_work(nest, on_threads(subject_ + "apply", {}, nest), site_.location));
  }

  void run_in_parts(const ForLoop& sweep, CutSweep cut) {
    append(launcher_, cut.setup);
    // Neighbouring threads store neighbouring cells, or a team later loads them.
    const auto place_of = [&](const Expr& part) {
      return cutting_.walk == Walk::Rows ? iteration_number(nest_) * cut.parts + part
                                         : part * iteration_count(nest_) + iteration_number(nest_);
    };
    ForLoop combine{
        site_.names.fresh("p", index_type), constant(index_type, 0), cut.parts, {}, Binding::Team};
    Block& body = cut.nest.body;
    for (const Reduce& reduce : results_of(sweep.body)) {
      const Partial partial(reduce, site_.names);
      body = partial.around(body);
      std::vector<Expr> values;
      for (const Var& var : partial.vars()) {
        const Var all = site_.names.fresh(stem_of(var.name) + "s", pointer_to(var.type.scalar));
        launcher_.push_back(
            make(Allocate{all, {iteration_count(nest_) * cut.parts}, Memory::Scratch}));
        body.push_back(make(Store{all, {place_of(cut.part)}, var}));
        values.push_back(load(all, {place_of(combine.counter)}));
      }
      append(combine.body, partial.take_in(values));
    }
    launch_parts(cut, body);
    if (!combine.body.empty()) put_off(make(combine));
  }

  void launch_parts(const CutSweep& cut, const Block& code) {
    const Block body = with_inputs(with_few_trips(repeated_), code);
    Nest nest{cut.nest.loops, cut.counters};
    append(nest.body, cut.team ? body : in_sequence(body));
    if (!cut.team) {
      return launcher_.push_back(
          make(on_threads(subject_ + "part", "A thread takes each part of a long loop.", nest),
               site_.location));
    }
    TeamKernel kernel(site_, nest, *cut.team);
    if (cut.holding) {
      kernel.hold(*plan_rows(nest, constant(index_type, cut.holding->capacity())), *cut.holding,
                  {*cut.holding}, site_.context.target);
    } else {
      kernel.stride_in_vectors(site_);
    }
    kernel.plan.tickets = cut.tickets;
    launcher_.push_back(
        kernel.named(subject_ + "part", "A team takes each part of a long loop.", site_));
  }

  Nest nest_;
  Cutting cutting_;
  KernelSite& site_;
  Block launcher_;
  std::string subject_;  // Of the latest sweep, where there are several.
  // The code so far but for its sweeps: what any later kernel may run, and what none has run yet.
  Block repeated_, waiting_;
  std::map<std::string, Var> saved_;
};

}  // namespace

Block split_sweeps(const Nest& nest, Cutting cutting, KernelSite& site) {
  return Splitter(nest, cutting, site).run();
}

}  // namespace heddle
