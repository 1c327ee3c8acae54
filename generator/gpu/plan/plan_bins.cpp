#include "generator/gpu/plan/plan_bins.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Whether neighbouring lanes add to neighbouring cells, and so seldom meet.
bool lanes_take_fields(const Kernel& kernel, const Var& array) {
  return contains_stmt<ForLoop>(kernel.body, [&](const ForLoop& loop) {
    return loop.binding == Binding::Team && !holds_sweep(loop.body) &&
           std::ranges::any_of(exprs_in<Address>(loop.body), [&](const Address& it) {
             return it.array == array && Polynomial(it.subscripts.front()).slope(loop.counter) == 1;
           });
  });
}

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
    const int reached = static_cast<int>(std::clamp<Wide>(scatter.reach.high + 1, 1, cells));
    const std::string stem = stem_of(name);
    const auto add = [&](const std::string& tier, int count, int room) {
      const int copies = std::min(banks, static_cast<int>(std::bit_floor<unsigned>(room / count)));
      Stream bins{
          .array = scatter.array,
          .subscript = constant(index_type, 0),
          .route = Route::Bins,
          .is_stored = true,
          .tile = site.names.derived(scatter.array, tier + "bins", array_of(cell.scalar, 2))};
      bins.layout
          .then(&Layout::offsets, no_axis, named_constant(stem + "_" + tier + "copies", copies))
          .then(&Layout::offsets, no_axis, named_constant(stem + "_" + tier + "cells", count));
      plan.streams.push_back(bins);
    };
    // Floats are added in shared memory by trying again, which is slow where lanes meet in the
    // cells of a few groups. So the first cells have a copy for each lane.
    const int first = cells / 2 / banks;
    const bool has_tiers = cell.is_float() && first > 0 && reached > cells / 2 &&
                           !lanes_take_fields(site.kernel, scatter.array);
    if (has_tiers) add("first_", first, cells / 2);
    const int count = has_tiers ? cells / 2 : reached;
    add("", count, has_tiers ? cells / 2 : cells);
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
