#include "generator/cpu/split_updates.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/cpu/form_workgroups.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/parallelize/reductions/partial.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/target/thresholds/cpu.h"
#include "ir/internal_error.h"
#include "ir/records.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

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
    for (const auto& [name, scatter] : scatters_in(whole_)) bin(scatter.array, scatter.reach);
    site_.kernel.summary = "Each workgroup leaves partial results, for the launcher to combine.";
    launcher_.push_back(site_.with_body(concat({start_, loops_, finish_})));
    launcher_.push_back(make(Comment{"Combine the workgroups' results, in order."}));
    launcher_.push_back(loop_over(part_, index_constant(0), workgroups(), take_in_));
    return launcher_;
  }

 private:
  Expr workgroups() const { return field(site_.kernel.grid, "workgroups"); }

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
      finish_.push_back(make(Store{parts, {of_workgroup("number")}, var}));
      values.push_back(load(parts, {part_}));
    }
    append(take_in_, in_sequence(partial.take_in(values)));
    site_.remark("each workgroup has a partial result of its own");
  }

  void bin(const Var& array, const Range& reach) {
    const std::string name = stem_of(array.name);
    const Type type = regrouping_type(array.type.element());
    const auto low = static_cast<int64_t>(reach.low);
    const Expr count =
        named_extent(name + "_cells", static_cast<int64_t>(reach.high - reach.low + 1));
    const Var bins = site_.names.derived(array, "bins", pointer_to(type.scalar));
    const Var all = allocate({name + "_part"}, type, workgroups() * count);
    const Var cell = site_.names.fresh("cell", index_type);
    start_.push_back(make(Declare{bins, address(all, {of_workgroup("number") * count})}));
    start_.push_back(loop_over(cell, index_constant(0), count,
                               {make(Store{bins, {cell}, identity_of(ReduceOp::Add, type)})}));
    loops_ = rewrite_stmts(loops_, [&](const Stmt& stmt) -> Block {
      const auto add = as_scatter_add(stmt);
      if (!add || add->array != array) return {stmt};
      return {without_atomic({bins, add->subscript - low, add->amount}, stmt.location())};
    });
    // Iterations now share the bins.
    loops_ = with_binding(loops_, Binding::Parallel, Binding::Serial);
    const Expr sum = load(all, {part_ * count + cell});
    take_in_.push_back(loop_over(cell, index_constant(0), count,
                                 {make(IfThenElse{differs_from_identity(ReduceOp::Add, sum),
                                                  {without_atomic({array, cell + low, sum})}})}));
    site_.remark("each workgroup has bins of its own for '" + name + "'");
  }

  KernelSite& site_;
  Block whole_;  // The nest before it was shared out, whose bounds settle how many bins there are.
  Block loops_;
  Var part_;
  Block launcher_, start_, finish_, take_in_;
};

}  // namespace

bool fits_bins(const Block& body) {
  return std::ranges::all_of(scatters_in(body), [](const auto& entry) {
    const Range& reach = entry.second.reach;
    return reach.low <= reach.high && reach.high - reach.low < thresholds::cpu::most_bins;
  });
}

Program split_updates(Program program, const PassContext& context) {
  const Block launcher = program.host.body;
  return rewrite_kernels(std::move(program), context, [&](KernelSite& site) {
    const bool has_updates = leaves_partial_results(site.kernel.body);
    return has_updates ? Splitter(site, with_whole_bounds(site.kernel, launcher)).run()
                       : site.unchanged();
  });
}

}  // namespace heddle
