#include "generator/gpu/plan/choose_teams.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/gpu/plan/row_storage.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "generator/parallelize/reductions/recompute_stores.h"
#include "generator/parallelize/reductions/split_sweeps.h"
#include "generator/parallelize/reductions/teams.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int staging_threads = 128;
// One team ends this many of its strides sooner than a second kernel starts.
constexpr int64_t strides_worth_a_launch = 4;
// A scan in parts reads its input twice, so whole rows win once they fill a third of the device.
constexpr int scan_share = 3;

Expr is_at_most(const Expr& length, int64_t limit) {
  return simplify(binary(BinaryOp::LessEqual, length, constant(length.type(), limit)));
}

class TeamChooser {
 public:
  explicit TeamChooser(KernelSite& site) : site_(site) {}

  Block run() {
    if (contains_stmt<Evaluate>(nest_.body)) return can_split(nest_) ? split() : streaming();
    // Threads that hold a row take its cells in turn, and a scan needs runs of them.
    const auto plan = holds_scan(nest_.body) ? std::nullopt : plan_rows(nest_);
    const std::vector<Holding> holdings =
        plan ? holdings_for(*plan, target_) : std::vector<Holding>{};
    const bool reuses = plan && std::ranges::any_of(plan->streams, is_reused);
    Block code = reuses ? long_passes() : any_length(!holdings.empty());
    for (const Holding& holding : std::views::reverse(holdings)) {
      code = either(is_at_most(plan->length, holding.capacity()),
                    held(*plan, holding, &holding == &holdings.front()), code);
    }
    const auto as_written = plan_rows(site_.nest);
    const int cells = as_written ? tile_cells_for(staged_streams(*as_written)) : 0;
    if (cells == 0) return code;
    return either(is_at_most(as_written->length, longest_staged_row), staged(cells), code);
  }

 private:
  Block split() const { return split_sweeps(nest_, Walk::Rows, site_); }

  Block streaming() const {
    Block code;
    const Var team = declare_streaming_team(code, main_sweep(nest_), site_.names);
    code.push_back(make(streaming_kernel(site_, nest_, team), site_.location));
    return code;
  }

  Block any_length(bool is_long) const {
    if (!can_split(nest_)) return streaming();
    if (is_long) return split();
    const MainSweep sweep = main_sweep(nest_);
    Block code;
    const Var team = declare_streaming_team(code, sweep, site_.names);
    const Expr threads = cast(index_type, threads_in(team));
    Expr is_enough = less(sweep.work, threads * (strides_worth_a_launch * sweep.cells));
    if (!nest_.loops.empty()) {
      const int share = holds_scan(nest_.body) ? scan_share : 1;
      const Expr resident =
          constant(index_type, int64_t{target_.multiprocessors} * target_.resident_threads / share);
      is_enough = binary(BinaryOp::Or, is_enough,
                         binary(BinaryOp::Greater, iteration_count(nest_) * threads, resident));
    }
    append(code, either(is_enough, {make(streaming_kernel(site_, nest_, team), site_.location)},
                        split()));
    return code;
  }

  // With one row at a time on each multiprocessor, later passes find much of it in the cache.
  Block long_passes() const {
    if (nest_.loops.empty() || !can_split(nest_)) return any_length(true);
    Block code;
    const int threads = target_.block_threads;
    const Var team = declare_team(code, constant(int_type, threads), 1, threads, site_.names);
    Kernel kernel = streaming_kernel(site_, recompute_stores(nest_, site_), team);
    kernel.label = site_.label_for("longest_rows");
    kernel.summary = "A block for each row, which it reads again from the cache.";
    kernel.resident_blocks = 1;
    kernel.threads = threads;
    code.push_back(make(kernel, site_.location));
    const Expr few = constant(index_type, target_.multiprocessors);
    return either(less(iteration_count(nest_), few), split(), code);
  }

  Block held(const RowPlan& plan, const Holding& holding, bool is_first) const {
    Block code;
    const Var team = declare_team(code, plan.length, holding.cells, holding.threads, site_.names);
    Kernel kernel = streaming_kernel(site_, nest_, team);
    if (!is_first) kernel.label = site_.label_for("long_rows");
    kernel.summary = fmt::format(
        "A team of threads shares each row, and each holds up to {} of its cells in registers.",
        holding.cells);
    kernel.workload = {holding.cells};
    kernel.threads = holding.threads;
    kernel.resident_blocks = holding.resident_blocks;
    code.push_back(make(kernel, site_.location));
    return code;
  }

  Block staged(int cells) const {
    Kernel kernel = site_.kernel;
    kernel.label = site_.label_for("short_rows");
    kernel.summary = "A thread for each short row. Rows pass through shared memory, to coalesce.";
    kernel.workload = {cells};
    kernel.threads = staging_threads;
    return {make(kernel, site_.location)};
  }

  KernelSite& site_;
  const Target& target_ = site_.context.target;
  const Nest nest_{
      site_.nest.loops,
      *with_plain_reductions(with_range_checks(site_.nest.body, site_.kernel.in_place, site_.names),
                             site_.names)};
};

}  // namespace

Program choose_teams(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const bool is_open = site.kernel.root == RootOperation::Sweeps && !site.kernel.block;
    return is_open ? TeamChooser(site).run() : site.unchanged();
  });
}

}  // namespace heddle
