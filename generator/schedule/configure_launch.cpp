#include "generator/schedule/configure_launch.h"

#include "generator/analysis/stencil_plan.h"
#include "generator/analysis/tile_plan.h"
#include "generator/analysis/vector_plan.h"
#include "generator/schedule/kernel_pass.h"
#include "generator/schedule/ration_registers.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Small blocks free their place soonest when one of their warps is held up by the ends of a row.
constexpr int streaming_threads = 128;
// Blocks of 128 threads that each move one cell end faster than they can be started.
constexpr int brief_threads = 256;
constexpr int stencil_threads = 256;
constexpr int transposing_threads = 512;
constexpr int reducing_threads = 256;

void configure(KernelSite& site) {
  const Nest& nest = site.nest;
  const Target& target = site.context.target;
  const auto set = [&](RootOperation root, std::vector<int64_t> workload, int threads) {
    site.kernel.root = root;
    site.kernel.workload = std::move(workload);
    site.kernel.workload.resize(nest.loops.size(), 1);
    site.kernel.threads = threads;
  };

  if (contains_stmt<Reduce>(nest.body)) {
    set(RootOperation::Reduction, {reducing_threads}, reducing_threads);
    return;
  }
  const TilePlan tiles = plan_tiles(nest, target);
  if (!tiles.loads.empty()) {
    set(RootOperation::Transpose, {tiles.along_stores}, transposing_threads);
    site.kernel.workload[nest.loops.size() - 1 - tiles.load_loop] = tiles.along_loads;
    site.kernel.resident_blocks = resident_blocks_for(nest.body, transposing_threads, target);
    return;
  }
  if (!tiles.refusal.empty()) site.remark("no shared tile: " + tiles.refusal);
  const StencilPlan stencil = plan_stencil(nest);
  if (!stencil.tile.empty()) {
    set(RootOperation::Stencil, {stencil.tile.rbegin(), stencil.tile.rend()}, stencil_threads);
    site.kernel.workload.front() = stencil_threads;
    if (stencil.registers > 0 && !has_long_operation(nest.body)) {
      site.kernel.resident_blocks = target.registers / stencil.registers / stencil_threads;
    }
    return;
  }
  VectorPlan vectors = plan_vectors(nest, target);
  if (vectors.refusal.empty() && !vectors.stores_vectors()) vectors.refusal = "no store would gain";
  if (vectors.refusal.empty()) {
    set(RootOperation::Vectors, {int64_t{streaming_threads} * vectors.lanes}, streaming_threads);
    return;
  }
  site.remark("not vectorized: " + vectors.refusal);
  const int threads = contains_stmt<ForLoop, While>(nest.body) ? streaming_threads : brief_threads;
  set(RootOperation::Elements, {threads}, threads);
}

}  // namespace

Program configure_launch(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    if (!site.nest.loops.empty() && site.kernel.root == RootOperation::None) configure(site);
    return site.unchanged();
  });
}

}  // namespace heddle
