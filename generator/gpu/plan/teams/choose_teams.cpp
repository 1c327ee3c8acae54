#include "generator/gpu/plan/teams/choose_teams.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/gpu/plan/teams/join_exponentials.h"
#include "generator/gpu/plan/teams/recompute_stores.h"
#include "generator/gpu/plan/teams/row_storage.h"
#include "generator/gpu/plan/teams/split_sweeps.h"
#include "generator/gpu/plan/teams/team_plan.h"
#include "generator/parallelize/reductions/free_ties.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/teams.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

class TeamChooser {
 public:
  explicit TeamChooser(KernelSite& site) : site_(site) {}

  Block run() {
    if (contains_stmt<Evaluate>(nest_.body)) return can_split(nest_) ? split() : streaming();
    // Threads that hold a row take its cells in turn, and a scan needs runs of them.
    const auto rows = holds_scan(nest_.body) ? std::nullopt : plan_rows(nest_);
    const auto passes = rows ? plan_rows(passes_) : std::nullopt;
    const bool rereads = passes && std::ranges::any_of(passes->streams, is_reused);
    if (rows) holdings_ = holdings_for(*rows, rereads, site_.context);
    // A block that has a multiprocessor to itself cannot hide so many exponentials.
    const bool is_cached =
        rereads && !nest_.loops.empty() &&
        std::ranges::none_of(reductions_out_of({passes_.body[passes->sweeps[0]]}), is_scaled_sum);
    Block code = !can_split(passes_) ? streaming()
                 : holdings_.empty() ? any_length()
                 : is_cached         ? long_passes()
                                     : split();
    for (const Holding& holding : std::views::reverse(holdings_))
      code = held_or(*rows, holding, code);
    return code;
  }

 private:
  Nest checked(const Block& body) const {
    const Block whole = with_range_checks(body, site_.kernel.in_place, site_.names);
    return {site_.nest.loops, with_free_ties(*with_plain_reductions(whole, site_.names))};
  }

  Nest with_fewer_passes() const {
    const Block body = join_exponentials(recompute_stores(site_.nest, site_).body, site_.names);
    const auto is_same = [](const Stmt& a, const Stmt& b) { return &a.node() == &b.node(); };
    return std::ranges::equal(body, site_.nest.body, is_same) ? nest_ : checked(body);
  }

  int64_t longer_than() const { return holdings_.empty() ? 0 : holdings_.back().capacity(); }

  Block split() const { return split_sweeps(passes_, {Walk::Rows, longer_than()}, site_); }

  Stmt streaming(const Team& team) const {
    TeamKernel kernel(site_, passes_, team);
    kernel.stride_in_vectors(site_);
    return kernel.named({}, "A team of threads shares each inner loop.", site_);
  }

  Block streaming() const {
    Block code;
    const Team team = declare_streaming_team(code, main_sweep(nest_), longer_than(), site_);
    code.push_back(streaming(team));
    return code;
  }

  Block any_length() const {
    const MainSweep sweep = main_sweep(nest_);
    Block code;
    const Team team = declare_streaming_team(code, sweep, 0, site_);
    const Expr threads = team.launched_threads();
    const int brief = thresholds::strides_worth_a_launch * sweep.cells;
    Expr is_enough = less(sweep.work, threads * named_constant("brief_cells", brief));
    if (!nest_.loops.empty()) {
      const Expr enough =
          holds_scan(nest_.body)
              ? card_threads() / named_constant("scan_share", thresholds::scan_share)
              : card_threads();
      is_enough = binary(BinaryOp::Or, is_enough,
                         binary(BinaryOp::Greater, iteration_count(nest_) * threads, enough));
    }
    const Stmt whole = streaming(team);
    append(code, either(is_enough, {whole}, split()));
    return code;
  }

  // With one row at a time on each multiprocessor, later passes find much of it in the cache.
  Block long_passes() const {
    const Expr threads = named_constant("threads", target_.block_threads);
    TeamKernel kernel(site_, passes_, whole_block(threads));
    kernel.stride_in_vectors(site_);
    kernel.kernel.resident_blocks = 1;
    kernel.plan.stages = thresholds::vectors_in_flight;
    for (size_t at = 1; at < kernel.sweeps.size(); at += 2)
      kernel.plan.reversed.push_back(kernel.plan.axis_of(kernel.sweeps[at].counter));
    const Stmt whole = kernel.named(
        "longest_rows", "A block for each row. Each pass starts at the end that is still cached.",
        site_);
    return either(less(iteration_count(nest_), card_multiprocessors()), split(), {whole});
  }

  Block held_or(const RowPlan& rows, const Holding& holding, const Block& otherwise) const {
    const std::string prefix(holding.prefix);
    const Expr cells = named_constant(prefix + "cells", holding.cells);
    const Expr threads = named_constant(prefix + "threads", holding.threads);
    // A team has all its lanes, however short the row.
    const int64_t shorter = &holding == holdings_.data() ? 0 : (&holding - 1)->capacity();
    const int least = holding.cells * holding.lanes;
    Expr length = rows.length;
    if (shorter < least / 2) {
      length = holding.lanes == holding.threads
                   ? cells * threads
                   : maximum(length, cast(length.type(), named_constant(prefix + "least", least)));
    }
    Block code;
    TeamKernel kernel(site_, nest_,
                      declare_team(code, "team", length, cells, threads, site_.names));
    kernel.hold(rows, holding, holdings_, target_);
    code.push_back(kernel.named(prefix.empty() ? "" : prefix + "rows",
                                "A team of threads holds each row in its registers.", site_));
    return either(
        binary(BinaryOp::LessEqual, rows.length, cast(rows.length.type(), cells * threads)), code,
        otherwise);
  }

  KernelSite& site_;
  const Target& target_ = site_.context.target;
  const Nest nest_ = checked(site_.nest.body);
  const Nest passes_ = with_fewer_passes();  // For rows that no registers hold.
  std::vector<Holding> holdings_;
};

}  // namespace

Program choose_teams(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const bool is_open = site.kernel.root == RootOperation::Sweeps && !site.kernel.block;
    return is_open ? TeamChooser(site).run() : site.unchanged();
  });
}

}  // namespace heddle
