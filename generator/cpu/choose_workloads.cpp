#include "generator/cpu/choose_workloads.h"

#include <memory>
#include <utility>
#include <vector>

#include "generator/analysis/integers/bounds.h"
#include "generator/cpu/block_transposes.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/cpu/run_in_strips.h"
#include "generator/target/thresholds/cpu.h"
#include "ir/plan.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;
namespace tuned = thresholds::cpu;

Block choose_in_kernel(KernelSite& site) {
  Nest& nest = site.nest;
  if (nest.loops.empty()) return site.unchanged();
  const auto choose = [&](RootOperation root, const std::vector<int64_t>& workloads) -> Block {
    site.kernel.root = root;
    Plan plan;
    for (const ForLoop& loop : nest.loops) plan.axes.push_back(loop.counter);
    int axis = static_cast<int>(plan.axes.size());
    for (const int64_t size : workloads) plan.layout.then(&Layout::registers, --axis, size);
    site.kernel.plan = std::make_shared<Plan>(plan);
    return {site.with_body(nest.to_block())};
  };
  if (contains_stmt<Dot>(nest.body))
    return choose(RootOperation::Dot, {tuned::dot_columns_workload, tuned::dot_rows_workload});
  // A few trips are no use as a vector loop, and become part of the body of the loop around them.
  while (nest.loops.size() > 1 &&
         is_short_loop(Nest{{nest.loops.back()}, nest.body}.to_block().front())) {
    nest.loops.back().binding = Binding::Serial;
    nest.body = Nest{{nest.loops.back()}, nest.body}.to_block();
    nest.loops.pop_back();
  }
  if (!leaves_partial_results(nest.body)) {
    if (const auto load_loop = crossing_loop(nest)) {
      nest.move_innermost(*load_loop);
      nest.move_innermost(nest.loops.size() - 2);
      return choose(RootOperation::Transpose,
                    {tuned::transpose_workload, tuned::transpose_workload});
    }
    if (is_better_in_strips(nest)) {
      const Block wide = choose(RootOperation::Vectors, {tuned::element_workload});
      const ForLoop& across = nest.loops.back();
      if (!Domain(site.kernel.body).is_parameter(across.begin + across.end)) return wide;
      site.kernel.label = site.label_for("narrow");
      return either(at_most(tuned::least_strip_iterations, Polynomial(trip_count(across))), wide,
                    choose(RootOperation::Sweeps, {1}));
    }
  }
  if (holds_long_loop(nest.body)) return choose(RootOperation::Sweeps, {1});
  return choose(RootOperation::Elements, {tuned::element_workload});
}

}  // namespace

Program choose_workloads(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, choose_in_kernel);
}

}  // namespace heddle
