#include "generator/cpu/choose_workloads.h"

#include <utility>
#include <vector>

#include "generator/analysis/bounds.h"
#include "generator/cpu/block_transposes.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/cpu/run_in_strips.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Whole vectors and cache lines, so that an iteration is in a loop's vector part or in its scalar
// remainder however the loop is shared.
constexpr int64_t element_workload = 64;
constexpr int64_t transpose_workload = 64;
// With fewer iterations side by side, each runs its own loops.
constexpr int64_t narrowest_strip = 8;
// Enough results to repay packing their operands.
constexpr int64_t dot_columns_workload = 128;
constexpr int64_t dot_rows_workload = 48;

Block choose_in_kernel(KernelSite& site) {
  Nest& nest = site.nest;
  if (nest.loops.empty()) return site.unchanged();
  const auto choose = [&](RootOperation root, std::vector<int64_t> workload) -> Block {
    site.kernel.root = root;
    site.kernel.workload = std::move(workload);
    return {site.with_body(nest.to_block())};
  };
  if (contains_stmt<Dot>(nest.body))
    return choose(RootOperation::Dot, {dot_columns_workload, dot_rows_workload});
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
      return choose(RootOperation::Transpose, {transpose_workload, transpose_workload});
    }
    if (is_better_in_strips(nest)) {
      const Block wide = choose(RootOperation::Vectors, {element_workload});
      const ForLoop& across = nest.loops.back();
      if (!Domain(site.kernel.body).is_parameter(across.begin + across.end)) return wide;
      site.kernel.label = site.label_for("narrow");
      return either(at_most(narrowest_strip, Polynomial(trip_count(across))), wide,
                    choose(RootOperation::Sweeps, {1}));
    }
  }
  if (holds_long_loop(nest.body)) return choose(RootOperation::Sweeps, {1});
  return choose(RootOperation::Elements, {element_workload});
}

}  // namespace

Program choose_workloads(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, choose_in_kernel);
}

}  // namespace heddle
