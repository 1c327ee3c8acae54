#include "generator/parallelize/reductions/split_sweeps.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/parallelize/reductions/cut_scan.h"
#include "generator/parallelize/reductions/cut_sweep.h"
#include "generator/parallelize/reductions/partial.h"
#include "generator/parallelize/reductions/phases.h"
#include "generator/parallelize/reductions/recompute_stores.h"
#include "generator/parallelize/reductions/teams.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Few teams combine partials, so each should be quick about it.
constexpr int partials_a_thread = 4;

// What a sweep takes from outside, other than to reduce into it.
VarSet read_by(const Block& sweep) {
  VarSet read = free_vars(sweep);
  for (const auto& [name, cell] : assigned_vars(sweep)) read.erase(name);
  return read;
}

class Splitter {
 public:
  Splitter(Nest nest, Walk walk, KernelSite& site)
      : nest_(std::move(nest)),
        walk_(walk),
        site_(site),
        phases_(nest_, changing_arrays(nest_.body, site.kernel.in_place), site.names) {}

  Block run() {
    for (auto at = nest_.body.begin(); at != nest_.body.end(); ++at) {
      if (!as_sweep(*at)) {
        waiting_.push_back(*at);
        continue;
      }
      if (is_scan(*as_sweep(*at))) {
        run_scan(Block(at, nest_.body.end()));
        continue;
      }
      if (!may_overtake(*at)) run_waiting(Block(at, nest_.body.end()));
      if (can_run_on_grid(*at)) {
        run_on_grid(*as_sweep(*at));
      } else {
        run_in_parts(*at);
      }
    }
    run_waiting({});
    return launcher_;
  }

 private:
  // Whether the sweep may run before the code that waits for a kernel.
  bool may_overtake(const Stmt& sweep) const {
    Block waiting = waiting_;
    std::erase_if(waiting, [&](const Stmt& it) { return phases_.is_repeatable(it); });
    VarSet changed = changing_arrays(waiting, site_.kernel.in_place);
    changed.merge(declared_vars(waiting));
    changed.merge(assigned_vars(waiting));
    const VarSet read = read_by({sweep});
    const VarSet stored = changing_arrays({sweep}, site_.kernel.in_place);
    return !intersect(changed, read) && !intersect(changed, stored) &&
           !intersect(stored, used_vars(waiting));
  }

  // A variable that only the coming sweeps reduce into is declared where their partials meet.
  Block take_starting_values(const Block& later) {
    Block kept;
    const VarSet read = later.empty() ? VarSet{} : read_by({later.front()});
    const VarSet used = used_vars(waiting_);
    const VarSet assigned = assigned_vars(waiting_);
    std::erase_if(waiting_, [&](const Stmt& stmt) {
      if (!phases_.can_wait(stmt) || phases_.is_repeatable(stmt)) return false;
      const std::string& name = stmt.as<Declare>()->var.name;
      if (used.contains(name) || assigned.contains(name) || read.contains(name)) return false;
      kept.push_back(stmt);
      return true;
    });
    return kept;
  }

  void run_waiting(Block later) {
    const Block kept = take_starting_values(later);
    later.insert(later.begin(), kept.begin(), kept.end());
    Nest nest{nest_.loops, phases_.with_inputs(waiting_)};
    append(nest.body, phases_.outputs(waiting_, later, launcher_));
    waiting_ = kept;
    if (!writes_memory(nest.body)) return;
    Kernel kernel{site_.label_for("setup"), "The code between the inner loops.", nest.to_block()};
    if (holds_sweep(nest.body)) {
      const int most = site_.context.target.block_threads;
      const Var team =
          declare_team(launcher_, main_sweep(nest).length, partials_a_thread, most, site_.names);
      kernel = streaming_kernel(site_, nest, team);
      kernel.label = site_.label_for("combine");
      kernel.summary = "A team of threads combines the parts, in a fixed order.";
      kernel.threads = most;
    }
    launcher_.push_back(make(kernel, site_.location));
  }

  // Its loop would go outside the columns'.
  bool can_run_on_grid(const Stmt& stmt) const {
    const ForLoop& sweep = *as_sweep(stmt);
    return walk_ == Walk::Columns && reductions_out_of({stmt}).empty() &&
           !uses(sweep.begin + sweep.end, nest_.loops.back().counter);
  }

  void run_on_grid(ForLoop sweep) {
    Nest nest{nest_.loops};
    const Block body = std::exchange(sweep.body, {});
    sweep.binding = Binding::Parallel;
    nest.loops.insert(nest.loops.end() - 1, sweep);
    nest.body = phases_.with_inputs(in_sequence(body));
    launcher_.push_back(
        if_it_has_work(nest, {.label = site_.label_for("apply"), .in_place = site_.kernel.in_place},
                       site_.location));
  }

  void run_in_parts(Stmt sweep) {
    std::vector<Partial> partials;
    for (const Reduce& reduce : reductions_out_of({sweep}))
      partials.emplace_back(reduce, site_.names);
    const Nest whole{nest_.loops, {sweep}};
    CutSweep cut =
        walk_ == Walk::Rows ? cut_for_teams(whole, site_) : cut_for_threads(whole, site_);
    append(launcher_, cut.setup);

    const Expr first = iteration_number(nest_) * cut.parts;
    const Var part = site_.names.fresh("p", index_type);
    Block body;
    Block stores;
    Block combine;
    for (const Partial& partial : partials) {
      append(body, partial.start());
      cut.nest.body = partial.redirect(cut.nest.body);
      std::vector<Expr> values;
      for (const Var& var : partial.vars()) {
        const Var all = site_.names.fresh(stem_of(var.name) + "s", pointer_to(var.type.scalar));
        launcher_.push_back(
            make(Allocate{all, {iteration_count(nest_) * cut.parts}, Memory::Scratch}));
        stores.push_back(make(Store{all, {first + cut.part}, var}));
        values.push_back(load(all, {first + part}));
      }
      append(combine, partial.take_in(values));
    }
    append(body, cut.nest.body);
    append(body, stores);
    launch_parts(cut, phases_.with_inputs(body), partials.empty() ? "apply" : "part");
    if (!combine.empty())
      waiting_.push_back(
          make(ForLoop{part, constant(index_type, 0), cut.parts, combine, Binding::Team}));
  }

  // `rest` starts with the scan.
  void run_scan(Block rest) {
    if (!may_overtake(tally_of({rest.front()}).front())) run_waiting(rest);
    const CutScan scan = cut_scan({nest_.loops, {rest.front()}}, site_);
    append(launcher_, scan.cut.setup);
    launch_parts(scan.cut, phases_.with_inputs(scan.tally), "totals");
    append(waiting_, scan.pass);
    rest.front() = scan.cut.nest.to_block().front();
    run_waiting(rest);
    launch_parts(scan.cut, phases_.with_inputs(scan.cut.nest.body));
  }

  void launch_parts(const CutSweep& cut, const Block& body, const char* label = "part") {
    Nest nest{cut.nest.loops, cut.counters};
    append(nest.body, cut.team ? body : in_sequence(body));
    Kernel kernel{.body = nest.to_block()};
    if (cut.team) kernel = streaming_kernel(site_, nest, *cut.team.as<Var>());
    kernel.label = site_.label_for(label);
    kernel.summary = std::string(cut.team ? "A team of threads" : "A thread") +
                     " takes each part of a long loop.";
    launcher_.push_back(make(kernel, site_.location));
  }

  Nest nest_;
  Walk walk_;
  KernelSite& site_;
  Phases phases_;
  Block launcher_;
  Block waiting_;  // Code between sweeps, and sweeps over partials, that no kernel has run yet.
};

}  // namespace

bool can_split(const Nest& nest) {
  return nest.is_rectangular() && !exits_early(nest.body) &&
         std::ranges::all_of(nest.body, [&](const Stmt& stmt) {
           if (as_sweep(stmt)) return static_cast<bool>(most_trips_in(nest, *as_sweep(stmt)));
           const auto* declare = stmt.as<Declare>();
           return !holds_sweep({stmt}) && !stmt.as<Allocate>() &&
                  (!declare || declare->var.type.is_value());
         });
}

Block split_sweeps(const Nest& nest, Walk walk, KernelSite& site) {
  return Splitter(recompute_stores(nest, site), walk, site).run();
}

}  // namespace heddle
