#include "generator/cpu/settle_updates.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/cpu/split_updates.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/support/errors.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

class Settler {
 public:
  Block operator()(KernelSite& site) {
    const Block& body = site.kernel.body;
    if (holds_scan(body)) return on_one_thread(site, "each iteration needs the running value");
    if (!fits_bins(body)) return on_one_thread(site, "it adds into cells that depend on data");
    const std::vector<Reduce> reductions = reductions_out_of(body);
    const bool restarts = std::ranges::any_of(reductions, restarts_at_nan, &Reduce::op);
    if (!restarts && std::ranges::none_of(reductions, regroups_floats)) return site.unchanged();
    // The loop may have to run again, and must then find its input as it was.
    const bool may_repeat = site.kernel.in_place.empty() && !contains_stmt<Evaluate>(body);
    const Block sweeps = with_binding(body, Binding::Parallel, Binding::Team);
    auto plain = std::optional(with_range_checks(sweeps, site.kernel.in_place, site.names));
    if (restarts) plain = may_repeat ? with_plain_reductions(*plain, site.names) : std::nullopt;
    if (!plain) return on_one_thread(site, "a NaN would restart its search");
    Block code;
    for (const Stmt& stmt : *plain) {
      append(code,
             as_sweep(stmt)
                 ? Block{site.with_body(with_binding({stmt}, Binding::Team, Binding::Parallel))}
                 : in_sequence({stmt}));
    }
    return code;
  }

 private:
  Block on_one_thread(KernelSite& site, const std::string& why) {
    if (warned_.emplace(site.location.line, site.location.column).second) {
      site.context.diagnostics.report(one_thread_warning(
          site.location, {{site.location, "on a CPU it keeps its order, since " + why}}));
    }
    site.kernel.label = "serial";
    site.kernel.summary = "One thread, in order.";
    return {site.with_body(heddle::on_one_thread(site.kernel.body))};
  }

  std::set<std::pair<int, int>> warned_;  // A guard's branches may each hold the loop.
};

}  // namespace

Program settle_updates(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, Settler());
}

}  // namespace heddle
