#include "generator/tools/explain/kernel_memory.h"

#include <algorithm>

#include "generator/analysis/lanes/address_model.h"
#include "generator/tools/compile/plain_text.h"
#include "generator/tools/explain/sectors.h"
#include "ir/names.h"
#include "ir/uses.h"

namespace heddle::explain {

void describe_memory(const ir::Function& kernel, const LineOf& line_of, const Target& target,
                     KernelReport& report) {
  const auto site_of = [&](const LaneAccess& it) -> AccessSite {
    return {ir::stem_of(it.array.name),
            plain_text(it.cell),
            it.move.action,
            it.move.width,
            it.move.bytes,
            line_of(it.location)};
  };
  const int threads = std::max(kernel.threads, 1);
  LaneModel model(threads, target.warp_lanes);
  for (const LaneAccess& it : global_accesses(kernel.body, model, target)) {
    const auto lanes = static_cast<int>(std::ranges::count(it.patterns.front().is_active, true));
    report.global.push_back({site_of(it), lanes, sectors_of(it, model)});
  }

  const auto arrays = shared_arrays_in(kernel.body);
  if (arrays.empty()) return;
  const ir::VarSet declared = ir::declared_vars(kernel.body);
  for (const auto& [name, extents] : arrays) {
    int64_t bytes = declared.at(name).type.element_bytes();
    for (const int64_t extent : extents) bytes *= extent;
    report.shared_bytes += bytes;
  }
  for (const LaneAccess& it : shared_accesses(kernel.body, threads, target)) {
    BankUse& use = report.shared.emplace_back(BankUse{site_of(it)});
    const auto conflict = conflict_of(it, arrays.at(it.array.name), target);
    if (!conflict) continue;
    use.degree = conflict->degree;
    use.offsets = conflict->offsets;
    use.phases = phases_of(static_cast<int>(use.offsets.size()), it.move.width,
                           it.move.action != Action::Load, target);
  }
}

}  // namespace heddle::explain
