#include "generator/gpu/reduce/walk_sweep.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/term_sizes.h"
#include "generator/gpu/reduce/group_code.h"
#include "generator/gpu/reduce/reduce_over.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/vector_sections.h"
#include "generator/parallelize/reductions/partial.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/wide_form.h"
#include "ir/intrinsics.h"
#include "ir/plan.h"
#include "ir/records.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

class Walker {
 public:
  Walker(const ForLoop& sweep, KernelSite& site)
      : sweep_(sweep), plan_(*site.kernel.plan), names_(site.names) {
    VectorPlan vectors = vectors_in(plan_, sweep.counter);
    if (vectors.streams.empty()) return;
    Nest nest{site.nest.loops, sweep.body};
    nest.loops.push_back(sweep);
    sections_.emplace(nest, std::move(vectors), names_);
    site.remark(sections_->remark());
  }

  Block stride() const {
    if (!sections_) return {strided(sweep_.counter, sweep_.begin, sweep_.end, sweep_.body)};
    const Var edge = names_.fresh("edge", index_type);
    const Var vector = names_.fresh("vector", index_type);
    const bool is_reversed = std::ranges::count(plan_.reversed, plan_.axis_of(sweep_.counter)) > 0;
    const Expr count = sections_->vectors();
    const Expr zero = index_constant(0);
    const Binding binding = plan_.stages > 1 ? Binding::Unrolled : Binding::Serial;
    const Block vectors = sections_->vector(is_reversed ? count - 1 - vector : vector);
    const Block code = {
        sections_->split(), strided(edge, zero, sections_->edges(), sections_->edge(edge)),
        strided(vector, zero, count, with_value_forwarded(vectors, sweep_.counter), binding)};
    const Var& cut = code.front().as<Declare>()->var;
    return rename(code, cut, names_.derived(sections_->plan().anchor().array, "cut", cut.type));
  }

  Block scan() const {
    const Var step = names_.fresh("step", index_type);
    const Var slot = names_.fresh("slot", index_type);
    const Var slots = names_.fresh("slots", index_type);
    const Expr count = sections_ ? slots : trip_count(sweep_);
    Block work = in_slot(slot, count);
    Block body = {declare(slot, step + team_thread())};
    if (sections_) body.push_back(prefetches(slot + team_size()));
    body.push_back(comment("What this thread's slot adds."));
    Block updates = aggregate_of(work);
    Block passing = {comment("Then the slot itself, after those of the threads before.")};
    for (const Reduce& reduce : running_values_of(sweep_.body)) {
      const Var& var = *reduce.cells.front().as<Var>();
      const bool is_checked = may_leave_range(sweep_.body, reduce);
      const ReduceOp op = is_checked ? telling_op(reduce.op) : reduce.op;
      const Partial partial(reduce, names_, "own");
      updates = partial.around(updates, op);

      const Var& own = partial.vars().front();
      const Var team = names_.derived(var, "team", records::deduced);
      const Var here = names_.derived(var, "here", var.type);
      const Expr identity = identity_of(op, own.type);
      const Intrinsic checked =
          op == ReduceOp::Add ? Intrinsic::RunningFiniteSum : Intrinsic::RunningNormalProduct;
      const Expr total = field(own.type, team, "total");
      Block take_in = rename(partial.take_in({field(own.type, team, "before")}), var, here);
      append(take_in, partial.take_in({total}));
      if (is_checked)
        take_in = {make(
            IfThenElse{stayed_in_range(op, total), take_in, in_order(reduce, here, step, slot)})};
      append(passing, {declare(team, is_checked ? call(team.type, checked, {own, identity})
                                                : call(team.type, Intrinsic::AlongTeam,
                                                       {own, combiner_for(op), identity})),
                       declare(here, var)});
      append(passing, take_in);
      work = rename(work, var, here);
    }
    for (const Block& part : {updates, passing, work}) append(body, part);
    const Stmt steps = make(ForLoop{step, index_constant(0), count, in_sequence(body),
                                    Binding::Serial, cast(index_type, team_size())});
    if (!sections_) return {steps};
    return {comment("Single cells at the ends, and aligned vectors of " + sections_->anchor_name() +
                    " between."),
            sections_->split(), declare(slots, sections_->edges() + sections_->vectors()), steps};
  }

 private:
  // To unroll a loop whose step is no constant, nvcc first divides.
  Stmt strided(const Var& counter, const Expr& begin, const Expr& end, const Block& body,
               Binding binding = Binding::Serial) const {
    const Expr threads = cast(counter.type, plan_.layout.lanes.front().extent);
    return make(
        ForLoop{counter, begin + cast(counter.type, team_thread()), end, body, binding, threads});
  }

  // A slot is one thread's work in one step: a vector or a cell, if it is one of the `count`.
  Block in_slot(const Var& slot, const Expr& count) const {
    if (!sections_) {
      Block cell = {declare(sweep_.counter, sweep_.begin + slot)};
      append(cell, sweep_.body);
      return {make(IfThenElse{less(slot, count), cell})};
    }
    const Expr head = sections_->head();
    const Expr is_past_head = binary(BinaryOp::GreaterEqual, slot, head);
    const Var edge = names_.fresh("edge", index_type);
    Block single = {declare(edge, select(is_past_head, slot - sections_->vectors(), slot))};
    append(single, sections_->edge(edge));
    return {make(IfThenElse{all_of({is_past_head, less(slot, head + sections_->vectors())}),
                            sections_->vector(slot - head),
                            {make(IfThenElse{less(slot, count), single})}})};
  }

  // A team waits for its sums in each step, and would have no load in flight meanwhile.
  Stmt prefetches(const Expr& ahead) const {
    const Substitution there = {
        {sweep_.counter.name, sweep_.begin + ahead * sections_->plan().lanes}};
    Block code;
    for (const Stream& stream : sections_->plan().streams) {
      const Expr cell = address(stream.array, {substitute(stream.subscript, there)});
      if (stream.is_loaded)
        code.push_back(make(Evaluate{call(void_type, Intrinsic::Prefetch, {cell})}));
    }
    return make(IfThenElse{less(ahead, sections_->vectors()), code});
  }

  // Each thread runs one step's updates of a running value as the C does, and keeps its own start.
  Block in_order(const Reduce& reduce, const Var& here, const Var& step, const Var& slot) const {
    const auto start_of = [&](const Expr& at) {
      return sweep_.begin + (sections_ ? sections_->iterations_in(at) : at);
    };
    ForLoop updates = sweep_;
    updates.body = aggregate_of(sweep_.body);
    updates = *only_updates_of(make(updates), reduce).front().as<ForLoop>();
    const Var own = names_.derived(sweep_.counter, "own", index_type);
    const Var next = names_.derived(sweep_.counter, "next", index_type);
    updates.body.insert(updates.body.begin(),
                        make(IfThenElse{binary(BinaryOp::Equal, sweep_.counter, own),
                                        {make(Assign{here, reduce.cells.front()})}}));
    updates.binding = Binding::Seldom;
    updates.begin = start_of(step);
    updates.end = minimum(next, sweep_.end);
    return {comment(range_comment), declare(own, start_of(slot)),
            declare(next, start_of(step + team_size())), make(updates), sync_team()};
  }

  const ForLoop& sweep_;
  const Plan& plan_;
  Names& names_;
  std::optional<VectorSections> sections_;
};

}  // namespace

Block walk_sweep(const ForLoop& sweep, KernelSite& site) {
  const Walker walker(sweep, site);
  return is_scan(sweep) ? walker.scan() : walker.stride();
}

}  // namespace heddle
