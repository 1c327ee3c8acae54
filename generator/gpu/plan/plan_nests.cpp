#include "generator/gpu/plan/plan_nests.h"

#include <algorithm>
#include <memory>

#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/check_settings.h"
#include "generator/gpu/plan/expand_short_loops.h"
#include "generator/gpu/plan/flatten_rows.h"
#include "generator/gpu/plan/registers.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/gpu/plan/stencil_plan.h"
#include "generator/gpu/plan/transpose_plan.h"
#include "generator/gpu/plan/vector_plan.h"
#include "generator/normalize/fold_tables.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/target/thresholds/elements.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// One way to run a nest.
struct Candidate {
  Nest nest;
  RootOperation root{};
  Plan plan;
  int threads = 0;
  int resident_blocks = 0;
  Expr is_idle;  // When most of its threads would have nothing to do. Null if never.
  std::vector<std::string> declined;  // Why it is no better one.
  TransposePlan tiles;

  int inner_axis() const { return static_cast<int>(nest.loops.size()) - 1; }
};

int threads_or(int usual, const PassContext& context) {
  return context.tuning.threads > 0 ? context.tuning.threads : usual;
}

// Neighbouring threads take neighbouring pieces of the innermost loop.
bool along_rows(Candidate& it, RootOperation root, int threads) {
  it.root = root;
  it.threads = threads;
  it.plan.layout.then(&Layout::lanes, it.inner_axis(), threads);
  return true;
}

bool as_transpose(Candidate& it, const PassContext& context) {
  const TransposePlan& tiles = it.tiles = plan_transposes(it.nest, context);
  if (!tiles.refusal.empty()) it.declined.push_back("no shared tile: " + tiles.refusal);
  if (tiles.streams.empty()) return false;
  const int cells = tiles.along_stores * tiles.along_loads;
  it.root = RootOperation::Transpose;
  it.threads = tiles.threads;
  it.resident_blocks = resident_blocks_for(it.nest.body, it.threads, context.target);
  if (it.nest.loops.size() > 2) {
    it.is_idle = less(trip_count(it.nest.loops.back()) * trip_count(it.nest.loops[tiles.load_axis]),
                      index_constant(cells / 2));
  }
  return true;
}

bool as_stencil(Candidate& it, const PassContext& context) {
  const auto stencil = plan_stencil(it.nest);
  if (!stencil) return false;
  for (int axis = it.inner_axis(); axis-- > 0;)
    it.plan.layout.then(&Layout::registers, axis, stencil->tile[axis]);
  it.plan.streams = stencil->stores;
  along_rows(it, RootOperation::Stencil, threads_or(thresholds::stencil_block, context));
  if (stencil->registers > 0)
    it.resident_blocks = resident_blocks_at(stencil->registers, it.threads, context.target);
  return true;
}

bool as_vectors(Candidate& it, const PassContext& context) {
  const VectorPlan vectors = plan_vectors(it.nest, context.target, context.tuning);
  if (!vectors.stores_vectors()) {
    it.declined.push_back("not vectorized: " +
                          (vectors.streams.empty() ? vectors.refusal : "no store would gain"));
    return false;
  }
  vectors.add_to(it.plan, it.inner_axis());
  const int short_row = stores_run_on(it.nest)
                            ? thresholds::flat_row_cells_times_lanes / vectors.lanes
                            : thresholds::flat_pitched_row_cells;
  it.is_idle = less(trip_count(it.nest.loops.back()), named_constant("short_row_cells", short_row));
  return along_rows(it, RootOperation::Vectors, threads_or(thresholds::streaming_block, context));
}

Candidate unplanned(const Nest& nest) {
  Candidate it{.nest = nest, .plan = plan_over(nest)};
  return it;
}

Candidate candidate_for(const Nest& nest, const PassContext& context) {
  Candidate it = unplanned(nest);
  if (as_transpose(it, context) || as_stencil(it, context) || as_vectors(it, context)) return it;
  const bool is_brief = !contains_stmt<ForLoop, While>(nest.body);
  along_rows(it, RootOperation::Elements,
             threads_or(is_brief ? thresholds::brief_block : thresholds::streaming_block, context));
  return it;
}

Block planned(const Candidate& it, KernelSite site) {
  for (const std::string& why : it.declined) site.decline(why);
  if (!it.tiles.impossible.empty()) {
    refuse_settings(site.location, it.tiles.impossible, site.context);
    return site.unchanged();
  }
  site.nest = it.nest;
  site.kernel.root = it.root;
  site.kernel.threads = it.threads;
  site.kernel.resident_blocks = it.resident_blocks;
  if (!it.tiles.streams.empty()) return with_transposing_tiles(it.tiles, site);
  site.kernel.plan = std::make_shared<Plan>(with_staged_stores(it.plan, site));
  return {site.with_body(it.nest.to_block())};
}

Block plan_kernel(KernelSite& site, const Function& host) {
  if (site.nest.loops.empty() || site.kernel.plan || site.kernel.root != RootOperation::None)
    return site.unchanged();
  Candidate best = candidate_for(site.nest, site.context);
  Names names = site.names;
  if (auto nest = with_short_loops_expanded(site.nest, names)) {
    nest->body = with_tables_folded(nest->body, host);
    if (Candidate other = candidate_for(*nest, site.context);
        other.root != RootOperation::Elements) {
      best = std::move(other);
      site.names = names;
      site.remark("short loops are written out");
    }
  }
  const auto flat = best.is_idle ? flattened(best.nest, site.names) : std::nullopt;
  const Expr is_flat = flat ? simplify(all_of({best.is_idle, flat->fits})) : constant(bool_type, 0);
  if (evaluate(is_flat) == 0) return planned(best, site);
  site.remark("short rows are walked as one loop");
  const Candidate walk = candidate_for(flat->nest, site.context);
  if (evaluate(is_flat)) return planned(walk, site);
  KernelSite variant = site;
  variant.kernel.label = site.label_for("short_rows");
  const Block chosen = planned(walk, variant);
  return either(is_flat, chosen, planned(best, site));
}

}  // namespace

Block plan_plainly(KernelSite& site) {
  Candidate it = unplanned(site.nest);
  along_rows(it, RootOperation::None, thresholds::streaming_block);
  site.kernel.summary = "For sizes that are not expected: one iteration a thread.";
  return planned(it, site);
}

Program plan_nests(Program program, const PassContext& context) {
  program = rewrite_kernels(program, context,
                            [&](KernelSite& site) { return plan_kernel(site, program.host); });
  remark_unused_settings(program, context);
  return program;
}

}  // namespace heddle
