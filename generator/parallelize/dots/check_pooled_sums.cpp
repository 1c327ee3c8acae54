#include "generator/parallelize/dots/check_pooled_sums.h"

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/dots/dot_parts.h"
#include "generator/parallelize/dots/multipliers.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/parallelize/reductions/mark_sweeps.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

class PooledChecker {
 public:
  explicit PooledChecker(KernelSite& site) : site_(site) {}

  Block check(const Block& block) const {
    Block code;
    for (const Stmt& stmt : block) {
      if (as_sweep(stmt) && !is_scan(*as_sweep(stmt))) {
        const CheckedSweep checked = check_range(stmt, code, changing_, site_.names);
        append(code, checked.before);
        code.push_back(checked.sweep);
        append(code, in_sequence(checked.after));
      } else if (const auto sweep = as_sum(stmt)) {
        const CheckedSweep checked = check_range(*sweep, code, {}, site_.names);
        append(code, checked.before);
        code.push_back(stmt);
        append(code, in_sequence(checked.after));
      } else if (stmt.as<ForLoop>() && stmt.as<ForLoop>()->binding == Binding::Seldom) {
        code.push_back(stmt);
      } else {
        code.push_back(map_bodies(stmt, [&](const Block& body) { return check(body); }));
      }
    }
    return code;
  }

 private:
  // A loop that only reads, as a sweep. It can run again whatever overlaps.
  std::optional<Stmt> as_sum(const Stmt& stmt) const {
    if (const auto* dot = stmt.as<Dot>()) {
      const auto reduce = as_reduction(*dot);
      return reduce ? std::optional(sweep_of(*dot, *reduce)) : std::nullopt;
    }
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || loop->binding == Binding::Seldom || loop->step ||
        contains_stmt<Store, Evaluate, Reduce>({stmt}))
      return {};
    const Stmt sweep = mark_sweeps({stmt}, false, site_.names).front();
    return as_sweep(sweep) && !reductions_out_of({sweep}).empty() ? std::optional(sweep)
                                                                  : std::nullopt;
  }

  KernelSite& site_;
  const VarSet changing_ = changing_arrays(site_.kernel.body, site_.kernel.in_place);
};

}  // namespace

Program check_pooled_sums(Program program, const PassContext& context) {
  if (!program.has_pooled_sums) return program;
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) -> Block {
    if (site.kernel.block) return site.unchanged();  // It has teams, or is lowered.
    return {site.with_body(PooledChecker(site).check(site.kernel.body))};
  });
}

}  // namespace heddle
