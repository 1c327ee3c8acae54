#include "generator/gpu/plan/stencil_plan.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/certain_cells.h"
#include "generator/gpu/plan/registers.h"
#include "generator/target/thresholds/elements.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

bool is_at(const Access& access, const Var& array, const Polynomial& index) {
  return access.array == array && access.index == index;
}

bool shares_loads_along(const Var& counter, const std::vector<Access>& loads) {
  for (const Access& load : loads) {
    const Polynomial step = load.index.slope(counter).value_or(0);
    for (int distance = 1; distance < thresholds::stencil_rows && step != 0; ++distance) {
      const Polynomial later = load.index + step * distance;
      const auto is_same = [&](const Access& it) { return is_at(it, load.array, later); };
      if (std::ranges::any_of(loads, is_same)) return true;
    }
  }
  return false;
}

int distinct_bytes(const std::vector<Access>& loads) {
  int bytes = 0;
  for (auto load = loads.begin(); load != loads.end(); ++load) {
    const auto is_same = [&](const Access& it) { return is_at(it, load->array, load->index); };
    if (std::none_of(loads.begin(), load, is_same)) bytes += load->array.type.element_bytes();
  }
  return bytes;
}

// Stores wait until the whole tile is computed. So each must be certain, no load of its array may
// follow, and cells that may be one must keep their order.
std::optional<std::vector<Access>> delayed_stores(const std::vector<Access>& accesses,
                                                  const Nest& nest) {
  std::vector<Access> stores;
  for (const Access& access : accesses) {
    const std::vector<Access> earlier = accesses_to(access.array, stores);
    if (!access.is_write) {
      if (earlier.empty()) continue;
      return {};
    }
    if (!access.domain.is_static(access.subscript) || !always_stores(nest.body, access)) return {};
    const auto same = std::ranges::find(earlier, access.index, &Access::index);
    if (same == earlier.end()) {
      stores.push_back(access);
    } else if (earlier.size() > 1) {
      return {};
    }
  }
  return stores;
}

}  // namespace

Offer offer_stencils(const Nest& nest, const KernelSite& site) {
  if (nest.loops.size() < 2 || !nest.is_rectangular() || exits_early(nest.body)) return {};
  if (contains_stmt<ForLoop, While, Reduce, Dot, Evaluate>(nest.body)) return {};
  const std::vector<Access> accesses = accesses_in(nest.to_block());
  std::vector<Access> loads;
  for (const Access& access : accesses) {
    if (access.is_write || access.array.type.element_bytes() < thresholds::least_stencil_cell_bytes)
      continue;
    if (stride_along(access, nest.loops.back().counter) == 1) loads.push_back(access);
  }

  std::vector<int> tile(nest.loops.size(), 1);
  std::vector<int> sizes = {thresholds::stencil_planes, thresholds::stencil_rows};
  for (size_t at = nest.loops.size() - 1; at-- > 0 && !sizes.empty();) {
    if (!shares_loads_along(nest.loops[at].counter, loads)) continue;
    tile[at] = sizes.back();
    sizes.pop_back();
  }
  if (std::ranges::max(tile) == 1) return {};
  const bool has_planes = sizes.empty();
  const bool is_small = distinct_bytes(loads) <= thresholds::small_stencil_bytes;
  if (is_small) {
    *std::ranges::max_element(tile) =
        has_planes ? thresholds::small_stencil_rows_a_plane : thresholds::small_stencil_rows;
  }
  const auto stores = delayed_stores(accesses, nest);
  if (!stores || stores->empty()) return {};
  const bool fits =
      distinct_bytes(loads) <= thresholds::unspilled_stencil_bytes && stores->size() == 1;
  Candidate it = candidate_over(nest, RootOperation::Stencil);
  for (int axis = it.inner_axis(); axis-- > 0;)
    it.plan.layout.then(&Layout::registers, axis, tile[axis]);
  it.spread_along_rows(thresholds::stencil_block, site.context.tuning);
  for (const Access& store : *stores) {
    it.plan.streams.push_back({.array = store.array,
                               .subscript = store.subscript,
                               .route = Route::Registers,
                               .is_stored = true});
  }
  if (has_planes && fits && !has_long_operation(nest.body)) {
    it.resident_blocks =
        resident_blocks_at(thresholds::plane_registers, it.threads, site.context.target);
  }
  return {{it}};
}

}  // namespace heddle
