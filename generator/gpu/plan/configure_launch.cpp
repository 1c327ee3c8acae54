#include "generator/gpu/plan/configure_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "generator/gpu/plan/check_settings.h"
#include "generator/gpu/plan/ration_registers.h"
#include "generator/gpu/plan/stencil_plan.h"
#include "generator/gpu/plan/tile_plan.h"
#include "generator/gpu/plan/vector_plan.h"
#include "generator/parallelize/nests/kernel_pass.h"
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

// A tile's cells are numbered within what heddle::quotient can divide.
constexpr int most_tile_cells = 16384;

std::string why_impossible(const TilePlan& tiles, int threads, const Target& target) {
  const int cells = tiles.along_stores * tiles.along_loads;
  const int longer = std::max(tiles.along_stores, tiles.along_loads);
  if (tiles.shared_bytes > target.static_shared_bytes) {
    return fmt::format("the tiles take {} bytes of shared memory, and a block may have {}",
                       tiles.shared_bytes, target.static_shared_bytes);
  }
  if (cells > most_tile_cells)
    return fmt::format("a tile may have {} cells, not {}", most_tile_cells, cells);
  if (threads >= longer && threads <= cells) return {};
  return fmt::format("a tile of {} x {} takes {} to {} threads, not {}", tiles.along_loads,
                     tiles.along_stores, longer, cells, threads);
}

void configure(KernelSite& site) {
  const Nest& nest = site.nest;
  const Target& target = site.context.target;
  const Tuning& tuning = site.context.tuning;
  const auto tuned = [&](int threads) { return tuning.threads > 0 ? tuning.threads : threads; };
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
  const TilePlan tiles = plan_tiles(nest, target, tuning);
  if (!tiles.loads.empty()) {
    const int threads =
        tuned(std::min(transposing_threads, tiles.along_stores * tiles.along_loads));
    if (const std::string why = why_impossible(tiles, threads, target); !why.empty())
      refuse_settings(site.location, why, site.context);
    set(RootOperation::Transpose, {tiles.along_stores}, threads);
    site.kernel.workload[nest.loops.size() - 1 - tiles.load_loop] = tiles.along_loads;
    site.kernel.resident_blocks = resident_blocks_for(nest.body, threads, target);
    return;
  }
  if (!tiles.refusal.empty()) site.decline("no shared tile: " + tiles.refusal);
  const StencilPlan stencil = plan_stencil(nest);
  if (!stencil.tile.empty()) {
    const int threads = tuned(stencil_threads);
    set(RootOperation::Stencil, {stencil.tile.rbegin(), stencil.tile.rend()}, threads);
    site.kernel.workload.front() = threads;
    if (stencil.registers > 0 && !has_long_operation(nest.body)) {
      site.kernel.resident_blocks = target.registers / stencil.registers / threads;
    }
    return;
  }
  VectorPlan vectors = plan_vectors(nest, target, tuning);
  if (vectors.refusal.empty() && !vectors.stores_vectors()) vectors.refusal = "no store would gain";
  if (vectors.refusal.empty()) {
    const int threads = tuned(streaming_threads);
    set(RootOperation::Vectors, {int64_t{threads} * vectors.lanes}, threads);
    return;
  }
  site.decline("not vectorized: " + vectors.refusal);
  const int threads =
      tuned(contains_stmt<ForLoop, While>(nest.body) ? streaming_threads : brief_threads);
  set(RootOperation::Elements, {threads}, threads);
}

}  // namespace

Program configure_launch(Program program, const PassContext& context) {
  program = rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    if (!site.nest.loops.empty() && site.kernel.root == RootOperation::None) configure(site);
    return site.unchanged();
  });
  remark_unused_settings(program, context);
  return program;
}

}  // namespace heddle
