#include "generator/gpu/tile/pad_shared.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <tuple>

#include "generator/analysis/lanes/address_model.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "ir/plan.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct Cost {
  size_t unevaluated = 0;
  int extra_turns = 0;  // Summed over the accesses, each at its worst.

  bool operator<(const Cost& other) const {
    return std::tie(unevaluated, extra_turns) < std::tie(other.unevaluated, other.extra_turns);
  }
};

Cost cost_of(const Allocate& allocate, int padding, const std::vector<LaneAccess>& accesses,
             const Target& target) {
  std::vector<int64_t> extents;
  extents.reserve(allocate.extents.size());
  for (const Expr& extent : allocate.extents) extents.push_back(*evaluate(extent));
  extents.back() += padding;
  Cost cost;
  for (const LaneAccess& access : accesses) {
    const auto conflict = conflict_of(access, extents, target);
    cost.unevaluated += conflict ? 0 : 1;
    cost.extra_turns += conflict ? conflict->degree - 1 : 0;
  }
  return cost;
}

std::string verdict(const Cost& cost, size_t accesses) {
  std::string turns = fmt::format("bank conflicts cost {} extra turns", cost.extra_turns);
  if (cost.unevaluated == 0) return turns;
  return fmt::format("{} of its {} accesses could not be evaluated at compile time{}",
                     cost.unevaluated, accesses,
                     cost.unevaluated == accesses ? "" : "; in the others " + turns);
}

// Their pitches are part of the plan.
bool has_lines(const Kernel& kernel) {
  return kernel.plan && std::ranges::any_of(kernel.plan->streams, [](const Stream& it) {
           return static_cast<bool>(it.record);
         });
}

// Such a tile can have no gaps.
bool is_filled_in_a_row(const Var& tile, const KernelSite& site) {
  const auto is_async = [&](const Stream& it) {
    return it.tile == tile && (it.is_async || (it.is_loaded && it.width > 1));
  };
  return site.context.target.async_copies.land_in_a_row && site.kernel.plan &&
         std::ranges::any_of(site.kernel.plan->streams, is_async);
}

Allocate pad(Allocate allocate, std::vector<LaneAccess> accesses, const KernelSite& site) {
  const Target& target = site.context.target;
  std::erase_if(accesses, [&](const LaneAccess& it) { return it.array != allocate.array; });
  const int cell_bytes = allocate.array.type.element_bytes();
  int unit = std::max(1, target.bank_bytes / cell_bytes);
  for (const LaneAccess& access : accesses) unit = std::max(unit, access.move.width / cell_bytes);

  const int most_units =
      is_filled_in_a_row(allocate.array, site) ? 0 : thresholds::most_padding_units;
  int best = 0;
  Cost least = cost_of(allocate, 0, accesses, target);
  for (int units = 1; units <= most_units && least.extra_turns > 0; ++units) {
    const Cost cost = cost_of(allocate, units * unit, accesses, target);
    if (cost < least) std::tie(best, least) = std::pair(units * unit, cost);
  }
  site.remark(fmt::format("rows of '{}' are padded by {}; {}", stem_of(allocate.array.name), best,
                          verdict(least, accesses.size())));
  allocate.extents.back() = simplify(allocate.extents.back() + best);
  return allocate;
}

}  // namespace

Program pad_shared(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) -> Block {
    if (shared_arrays_in(site.kernel.body).empty() || has_lines(site.kernel))
      return site.unchanged();
    const auto accesses =
        shared_accesses(site.kernel.body, site.kernel.threads, site.context.target);
    return {site.with_body(rewrite_stmts(site.kernel.body, [&](const Stmt& stmt) -> Block {
      const auto* allocate = stmt.as<Allocate>();
      return {allocate && allocate->memory == Memory::Shared ? make(pad(*allocate, accesses, site))
                                                             : stmt};
    }))};
  });
}

}  // namespace heddle
