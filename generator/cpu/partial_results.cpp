#include "generator/cpu/partial_results.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/cpu/workgroups.h"
#include "generator/normalize/ranges.h"
#include "generator/schedule/partial.h"
#include "generator/schedule/plain_reductions.h"
#include "ir/internal_error.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// More would crowd the first-level cache, and cost a small input more than its own work.
constexpr int most_bins = 4096;

// Before lowering, a kernel evaluates nothing but heddle::atomic_add(cell, amount).
const Address* scattered_cell(const Stmt& stmt) {
  const auto* it = stmt.as<Evaluate>();
  return it ? it->call.as<Call>()->arguments.front().as<Address>() : nullptr;
}

Expr amount_of(const Stmt& scatter) {
  return scatter.as<Evaluate>()->call.as<Call>()->arguments.back();
}

// Integers are added unsigned, since another order may overflow where the C's does not.
Type sum_type(const Var& array) {
  const Type cell = array.type.element();
  return cell.is_float() ? cell : Type{cell.element_bytes() == 8 ? Scalar::U64 : Scalar::U32};
}

Stmt add_into(const Var& array, const Expr& subscript, const Expr& amount,
              const SourceLocation& location = {}) {
  const Type type = sum_type(array);
  const Expr sum = cast(type, load(array, {subscript})) + cast(type, amount);
  return make(Store{array, {subscript}, cast(array.type.element(), sum)}, location);
}

// The subscripts that the scatter-adds into each array may have.
std::map<std::string, Range> reaches_in(const Block& body) {
  const VarSet assigned = assigned_vars(body);
  Ranges known;
  std::map<std::string, Range> reaches;
  visit_stmts(body, [&](const Stmt& stmt) {
    if (const Address* cell = scattered_cell(stmt)) {
      const Range own = known.of(cell->subscripts.front());
      Range& all = reaches.try_emplace(cell->array.name, own).first->second;
      all = {std::min(all.low, own.low), std::max(all.high, own.high)};
    } else if (const auto* loop = stmt.as<ForLoop>()) {
      known.assume(loop->counter, {known.of(loop->begin).low, known.of(loop->end).high - 1});
    } else if (const auto* it = stmt.as<Declare>(); it && it->var.type.is_integer()) {
      const bool is_fixed = it->value && !assigned.contains(it->var.name);
      known.assume(it->var, is_fixed ? known.of(it->value) : range_of(it->var.type));
    }
  });
  return reaches;
}

bool fits_bins(const Block& body) {
  return std::ranges::all_of(reaches_in(body), [](const auto& entry) {
    const Range& reach = entry.second;
    return reach.low <= reach.high && reach.high - reach.low < most_bins;
  });
}

Block with_binding(const Block& block, Binding from, Binding to) {
  return rewrite_stmts(block, [&](const Stmt& stmt) -> Block {
    if (!stmt.as<ForLoop>() || stmt.as<ForLoop>()->binding != from) return {stmt};
    ForLoop loop = *stmt.as<ForLoop>();
    loop.binding = to;
    return {make(loop, stmt.location())};
  });
}

class Settler {
 public:
  Block operator()(KernelSite& site) {
    const Block& body = site.kernel.body;
    if (holds_scan(body)) return on_one_thread(site, "each iteration needs the running value");
    if (!fits_bins(body)) return on_one_thread(site, "it adds into cells that depend on data");
    if (std::ranges::none_of(reductions_out_of(body), restarts_at_nan, &Reduce::op))
      return site.unchanged();
    // The loop may have to run again, and must then find its input as it was.
    const bool may_repeat = site.kernel.in_place.empty() && !contains_stmt<Evaluate>(body);
    const auto plain =
        with_plain_reductions(with_binding(body, Binding::Parallel, Binding::Team), site.names);
    if (!plain || !may_repeat) return on_one_thread(site, "a NaN would restart its search");
    Block code;
    for (const Stmt& stmt : *plain) {
      code.push_back(as_sweep(stmt)
                         ? site.with_body(with_binding({stmt}, Binding::Team, Binding::Parallel))
                         : stmt);
    }
    return code;
  }

 private:
  Block on_one_thread(KernelSite& site, const std::string& why) {
    if (warned_.emplace(site.location.line, site.location.column).second) {
      site.context.diagnostics.report(
          {Severity::Warning,
           site.location,
           "this loop runs on one thread",
           {{site.location, "on a CPU it keeps its order, since " + why}},
           "one-thread"});
    }
    site.kernel.label = "serial";
    site.kernel.summary = "One thread, in order.";
    const Block serial =
        with_binding(in_sequence(site.kernel.body), Binding::Parallel, Binding::Serial);
    return {site.with_body(rewrite_stmts(serial, [](const Stmt& stmt) -> Block {
      const Address* cell = scattered_cell(stmt);
      if (!cell) return {stmt};
      return {add_into(cell->array, cell->subscripts.front(), amount_of(stmt), stmt.location())};
    }))};
  }

  std::set<std::pair<int, int>> warned_;  // A guard's branches may each hold the loop.
};

class Splitter {
 public:
  Splitter(KernelSite& site, Block whole)
      : site_(site),
        whole_(std::move(whole)),
        loops_(site.kernel.body),
        part_(site.names.fresh("part", index_type)) {}

  Block run() {
    if (!fits_bins(whole_)) throw InternalError("a scatter-add outgrew its bins");
    for (const Reduce& reduce : reductions_out_of(loops_)) split(reduce);
    for (const auto& [name, reach] : reaches_in(whole_)) bin(name, reach);
    append(start_, loops_);
    append(start_, finish_);
    site_.kernel.summary = "Each workgroup leaves partial results, for the launcher to combine.";
    launcher_.push_back(site_.with_body(start_));
    launcher_.push_back(make(Comment{"Combine the workgroups' results, in order."}));
    launcher_.push_back(loop_over(part_, index_constant(0), workgroups(), take_in_));
    return launcher_;
  }

 private:
  Expr workgroups() const { return field(index_type, site_.kernel.grid, "workgroups"); }

  Var allocate(const Var& named_after, const Type& type, const Expr& cells) {
    Var array = site_.names.fresh(stem_of(named_after.name) + "s", pointer_to(type.scalar));
    launcher_.push_back(make(Allocate{array, {cells}, Memory::Scratch}));
    return array;
  }

  void split(const Reduce& reduce) {
    const Partial partial(reduce, site_.names);
    append(start_, partial.start());
    loops_ = partial.redirect(loops_);
    std::vector<Expr> values;
    for (const Var& var : partial.vars()) {
      const Var parts = allocate(var, var.type, named_extent("most_parts", most_partial_results));
      finish_.push_back(make(Store{parts, {of_workgroup(index_type, "number")}, var}));
      values.push_back(load(parts, {part_}));
    }
    append(take_in_, in_sequence(partial.take_in(values)));
    site_.remark("each workgroup has a partial result of its own");
  }

  void bin(const std::string& name, const Range& reach) {
    const Var array = used_vars(loops_).at(name);
    const Type type = sum_type(array);
    const auto low = static_cast<int64_t>(reach.low);
    const Expr count =
        named_extent(stem_of(name) + "_cells", static_cast<int64_t>(reach.high - reach.low + 1));
    const Var bins = site_.names.derived(array, "bins", pointer_to(type.scalar));
    const Var all = allocate({stem_of(name) + "_part"}, type, workgroups() * count);
    const Var cell = site_.names.fresh("cell", index_type);
    start_.push_back(
        make(Declare{bins, address(all, {of_workgroup(index_type, "number") * count})}));
    start_.push_back(loop_over(cell, index_constant(0), count,
                               {make(Store{bins, {cell}, identity_of(ReduceOp::Add, type)})}));
    loops_ = rewrite_stmts(loops_, [&](const Stmt& stmt) -> Block {
      const Address* it = scattered_cell(stmt);
      if (!it || it->array != array) return {stmt};
      return {add_into(bins, it->subscripts.front() - low, amount_of(stmt), stmt.location())};
    });
    // Iterations now share the bins.
    loops_ = with_binding(loops_, Binding::Parallel, Binding::Serial);
    const Expr sum = load(all, {part_ * count + cell});
    take_in_.push_back(loop_over(cell, index_constant(0), count,
                                 {make(IfThenElse{differs_from_identity(ReduceOp::Add, sum),
                                                  {add_into(array, cell + low, sum)}})}));
    site_.remark("each workgroup has bins of its own for '" + stem_of(name) + "'");
  }

  KernelSite& site_;
  Block whole_;  // The nest before it was shared out, whose bounds settle how many bins there are.
  Block loops_;
  Var part_;
  Block launcher_, start_, finish_, take_in_;
};

}  // namespace

Program settle_updates(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, Settler());
}

Program split_updates(Program program, const PassContext& context) {
  const Block launcher = program.host.body;
  return rewrite_kernels(std::move(program), context, [&](KernelSite& site) {
    const bool has_updates = contains_stmt<Reduce, Evaluate>(site.kernel.body);
    return has_updates ? Splitter(site, with_whole_bounds(site.kernel, launcher)).run()
                       : site.unchanged();
  });
}

}  // namespace heddle
