#include "generator/lower/pad_shared.h"

#include <fmt/core.h>

#include <algorithm>

#include "generator/analysis/address_model.h"
#include "generator/schedule/kernel_pass.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The passes that size tiles leave room for this many.
constexpr int most_padding_units = 2;

Allocate pad(Allocate allocate, const KernelSite& site) {
  const Target& target = site.context.target;
  const int cell_bytes = allocate.array.type.element_bytes();
  const std::vector<SharedAccess> accesses =
      shared_accesses(site.kernel.body, allocate.array, target);
  int unit = std::max(1, target.bank_bytes / cell_bytes);
  for (const SharedAccess& access : accesses) unit = std::max(unit, access.cells);

  const auto extra_turns = [&](int padding) {
    std::vector<int64_t> extents;
    extents.reserve(allocate.extents.size());
    for (const Expr& extent : allocate.extents) extents.push_back(*evaluate(extent));
    extents.back() += padding;
    int turns = 0;
    for (const SharedAccess& access : accesses) {
      turns += conflict_degree(access, extents, cell_bytes, target) - 1;
    }
    return turns;
  };
  int best = 0;
  for (int padding = unit; padding <= most_padding_units * unit; padding += unit) {
    if (extra_turns(padding) < extra_turns(best)) best = padding;
  }
  site.remark(fmt::format("rows of '{}' are padded by {}; bank conflicts cost {} extra turns",
                          stem_of(allocate.array.name), best, extra_turns(best)));
  allocate.extents.back() = simplify(allocate.extents.back() + best);
  return allocate;
}

}  // namespace

Program pad_shared(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) -> Block {
    return {site.with_body(rewrite_stmts(site.kernel.body, [&](const Stmt& stmt) -> Block {
      const auto* allocate = stmt.as<Allocate>();
      return {allocate && allocate->memory == Memory::Shared ? make(pad(*allocate, site)) : stmt};
    }))};
  });
}

}  // namespace heddle
