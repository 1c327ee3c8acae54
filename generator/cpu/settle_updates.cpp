#include "generator/cpu/settle_updates.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "generator/analysis/bindings.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/cpu/split_updates.h"
#include "generator/lower/scatters.h"
#include "generator/schedule/kernel_pass.h"
#include "generator/schedule/plain_reductions.h"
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
    if (std::ranges::none_of(reductions_out_of(body), restarts_at_nan, &Reduce::op))
      return site.unchanged();
    // The loop may have to run again, and must then find its input as it was.
    const bool may_repeat = site.kernel.in_place.empty() && !contains_stmt<Evaluate>(body);
    const auto plain =
        with_plain_reductions(with_binding(body, Binding::Parallel, Binding::Team), site.names);
    if (!plain || !may_repeat) return on_one_thread(site, "a NaN would restart its search");
    Block code;
    for (const Stmt& stmt : *plain) {
      code.push_back(as_sweep(stmt)
                         ? site.with_body(with_binding({stmt}, Binding::Team, Binding::Parallel))
                         : stmt);
    }
    return code;
  }

 private:
  Block on_one_thread(KernelSite& site, const std::string& why) {
    if (warned_.emplace(site.location.line, site.location.column).second) {
      site.context.diagnostics.report(
          {Severity::Warning,
           site.location,
           "this loop runs on one thread",
           {{site.location, "on a CPU it keeps its order, since " + why}},
           "one-thread"});
    }
    site.kernel.label = "serial";
    site.kernel.summary = "One thread, in order.";
    const Block serial =
        with_binding(in_sequence(site.kernel.body), Binding::Parallel, Binding::Serial);
    return {site.with_body(rewrite_stmts(serial, [](const Stmt& stmt) -> Block {
      const auto add = as_scatter_add(stmt);
      return {add ? without_atomic(*add, stmt.location()) : stmt};
    }))};
  }

  std::set<std::pair<int, int>> warned_;  // A guard's branches may each hold the loop.
};

}  // namespace

Program settle_updates(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, Settler());
}

}  // namespace heddle
