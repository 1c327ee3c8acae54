#include "generator/gpu/reduce/walk_scan.h"

#include <array>
#include <functional>
#include <string>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/term_sizes.h"
#include "generator/gpu/reduce/team_code.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/vector_sections.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/wide_form.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// In the order of ReduceOp.
constexpr std::array helpers = {
    "sum",  "product", "normal_product", "and",           "or",          "xor",
    "fmin", "fmax",    "first_greatest", "last_greatest", "first_least", "last_least"};

// The iterations as a row of slots in the C's order, each one thread's work in one step.
struct Slots {
  Block setup;
  Expr count;
  Block work;  // For one slot, which may lie past the last.
  Block prefetches;
  std::function<Expr(const Expr&)> iterations_before = std::identity();  // Of a slot.
};

// A store that is no vector's, as at a running count, leaves the loads free to be.
VectorPlan plan_for(const Nest& nest, const Target& target) {
  VectorPlan plan = plan_vectors(nest, target);
  const Nest tally{nest.loops, tally_of(nest.body)};
  if (plan.refusal.empty() || intersect(used_vars(tally.body), stored_arrays(nest.body)))
    return plan;
  return plan_vectors(tally, target);
}

// A team waits for its sums in each step, and would have no load in flight meanwhile.
Block prefetches_for(const ForLoop& scan, const VectorSections& sections, const Expr& slot) {
  const Expr ahead = slot + team_size();
  const Substitution there = {{scan.counter.name, scan.begin + ahead * sections.plan().lanes}};
  Block prefetches;
  for (const Stream& stream : sections.plan().streams) {
    if (!stream.is_loaded) continue;
    const Expr cell = address(stream.array, {substitute(stream.subscript, there)});
    prefetches.push_back(make(Evaluate{call(void_type, "heddle::prefetch", {cell})}));
  }
  return {make(IfThenElse{less(ahead, sections.vectors()), prefetches})};
}

Slots slots_of(const ForLoop& scan, const Var& slot, KernelSite& site) {
  Nest nest{site.nest.loops, scan.body};
  nest.loops.push_back(scan);
  VectorPlan plan = plan_for(nest, site.context.target);
  if (!plan.refusal.empty()) {
    site.decline("not vectorized: " + plan.refusal);
    Block cell = {declare(scan.counter, scan.begin + slot)};
    append(cell, scan.body);
    return {{}, trip_count(scan), {make(IfThenElse{less(slot, trip_count(scan)), cell})}};
  }
  const VectorSections sections(nest, std::move(plan), site.names);
  site.remark(sections.remark());
  const Var count = site.names.fresh("slots", index_type);
  const Expr is_past_head = binary(BinaryOp::GreaterEqual, slot, sections.head());
  const Expr is_vector = all_of({is_past_head, less(slot, sections.head() + sections.vectors())});
  const Var edge = site.names.fresh("edge", index_type);
  Block single = {declare(edge, select(is_past_head, slot - sections.vectors(), slot))};
  append(single, sections.edge(edge));
  return {{comment("Single elements at the ends, and whole vectors between, aligned to " +
                   sections.anchor_name() + "."),
           sections.split(), declare(count, sections.edges() + sections.vectors())},
          count,
          {make(IfThenElse{is_vector,
                           sections.vector(slot - sections.head()),
                           {make(IfThenElse{less(slot, count), single})}})},
          prefetches_for(scan, sections, slot),
          [sections](const Expr& at) { return sections.iterations_in(at); }};
}

// Each thread runs one step's updates of a running value as the C does, and keeps its own start.
Block in_order(const ForLoop& scan, const Reduce& reduce, const Var& here, const Slots& slots,
               const Var& step, const Var& slot, Names& names) {
  ForLoop updates = *only_updates_of(make(scan), reduce).front().as<ForLoop>();
  const Var own = names.derived(scan.counter, "own", index_type);
  const Var next = names.derived(scan.counter, "next", index_type);
  updates.body.insert(updates.body.begin(),
                      make(IfThenElse{binary(BinaryOp::Equal, scan.counter, own),
                                      {make(Assign{here, reduce.cells.front()})}}));
  updates.binding = Binding::Seldom;
  updates.begin = scan.begin + slots.iterations_before(step);
  updates.end = minimum(next, scan.end);
  return {comment(range_comment), declare(own, scan.begin + slots.iterations_before(slot)),
          declare(next, scan.begin + slots.iterations_before(step + team_size())), make(updates),
          make(Evaluate{call(void_type, "heddle::sync_team", {})})};
}

}  // namespace

Block walk_scan(const ForLoop& scan, KernelSite& site) {
  Names& names = site.names;
  const Var step = names.fresh("step", index_type);
  const Var slot = names.fresh("slot", index_type);
  Slots slots = slots_of(scan, slot, site);
  Block body = {declare(slot, step + team_thread())};
  append(body, slots.prefetches);
  body.push_back(comment("What this thread's slot adds."));
  Block tally = tally_of(slots.work);
  Block passing = {comment("Then the slot itself, after those of the threads before.")};
  for (const Reduce& reduce : reductions_out_of(scan.body)) {
    const Var& var = *reduce.cells.front().as<Var>();
    const Type& type = reduce.values.front().type();
    const Var own = names.derived(var, "own", type);
    const Var team = names.derived(var, "team", record_named("auto"));
    const Var here = names.derived(var, "here", var.type);
    const Expr identity = identity_of(reduce.op, type);
    const bool is_checked = may_leave_range(scan.body, reduce);
    const ReduceOp op = is_checked ? telling_op(reduce.op) : reduce.op;
    const std::string helper =
        is_checked && op == ReduceOp::Add ? "finite_sum" : helpers.at(static_cast<size_t>(op));
    body.push_back(declare(own, identity));
    tally = rewrite_reduces(tally, reduce, [&](const Reduce& it) -> Block {
      return {make(Reduce{op, {own}, it.values})};
    });
    const Expr total = field(type, team, "total");
    const Block take_in = {make(Reduce{reduce.op, {here}, {field(type, team, "before")}}),
                           make(Reduce{reduce.op, {var}, {total}})};
    append(passing, {declare(team, call(team.type, "heddle::running_" + helper, {own, identity})),
                     declare(here, var)});
    append(passing,
           is_checked
               ? Block{make(IfThenElse{stayed_in_range(op, total), take_in,
                                       in_order(scan, reduce, here, slots, step, slot, names)})}
               : take_in);
    slots.work = rename(slots.work, var, here);
  }
  append(body, tally);
  append(body, passing);
  append(body, slots.work);
  slots.setup.push_back(make(ForLoop{step, constant(index_type, 0), slots.count, in_sequence(body),
                                     Binding::Serial, cast(index_type, team_size())}));
  return slots.setup;
}

}  // namespace heddle
