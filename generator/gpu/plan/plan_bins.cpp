#include "generator/gpu/plan/plan_bins.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/target/thresholds/shared_tiles.h"

namespace heddle {
namespace {

using namespace ir;

Block plan_in_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::Sweeps) return site.unchanged();
  if (site.kernel.plan && site.kernel.plan->uneven.exist()) return site.unchanged();
  const auto scatters = scatters_in(site.kernel.body);
  if (scatters.empty()) return site.unchanged();
  const int banks = site.context.target.shared_banks;
  const int bytes = thresholds::bin_bytes_a_bank * banks / static_cast<int>(scatters.size());
  Plan plan = site.kernel.plan ? *site.kernel.plan : plan_over(site.nest);
  for (const auto& [name, scatter] : scatters) {
    const Type cell = regrouping_type(scatter.array.type.element());
    const int cells = bytes / cell.element_bytes();
    const int count = static_cast<int>(std::clamp<Wide>(scatter.reach.high + 1, 1, cells));
    const int copies = std::min(banks, static_cast<int>(std::bit_floor<unsigned>(cells / count)));
    const std::string stem = stem_of(name);
    Stream bins{.array = scatter.array,
                .subscript = constant(index_type, 0),
                .route = Route::Bins,
                .is_stored = true,
                .tile = site.names.derived(scatter.array, "bins", array_of(cell.scalar, 2))};
    bins.layout.then(&Layout::offsets, no_axis, named_constant(stem + "_copies", copies))
        .then(&Layout::offsets, no_axis, named_constant(stem + "_cells", count));
    plan.streams.push_back(bins);
    site.remark(fmt::format("each block has bins for {} cells of '{}'", count, stem));
  }
  site.kernel.plan = std::make_shared<Plan>(plan);
  return site.unchanged();
}

}  // namespace

Program plan_bins(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, plan_in_kernel);
}

}  // namespace heddle
