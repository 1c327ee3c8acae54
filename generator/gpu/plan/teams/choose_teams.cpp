#include "generator/gpu/plan/teams/choose_teams.h"

#include <algorithm>
#include <string>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/gpu/plan/short_rows.h"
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

Expr named_flag(bool is_long) {
  return Expr(ExprNode{bool_type, IntConst{is_long ? 1 : 0, "is_long"}});
}

class TeamChooser {
 public:
  explicit TeamChooser(KernelSite& site) : site_(site) {}

  Block run() {
    if (contains_stmt<Evaluate>(nest_.body)) return can_split(nest_) ? split() : streaming();
    // Threads that hold a row take its cells in turn, and a scan needs runs of them.
    const auto rows = holds_scan(nest_.body) ? std::nullopt : plan_rows(nest_);
    const std::vector<Holding> holdings =
        rows ? holdings_for(*rows, target_) : std::vector<Holding>{};
    if (!holdings.empty()) longer_than_ = holdings.back().capacity();
    const bool reuses = rows && std::ranges::any_of(rows->streams, is_reused);
    Block code = !can_split(nest_)                ? streaming()
                 : reuses && !nest_.loops.empty() ? long_passes()
                 : holdings.empty()               ? any_length()
                                                  : split();
    for (size_t at = holdings.size(); at-- > 0;)
      code = held_or(*rows, holdings[at], holdings.size() > 1 ? named_flag(at > 0) : Expr(), code);
    return or_short_rows(site_, code);
  }

 private:
  Block split() const { return split_sweeps(nest_, {Walk::Rows, longer_than_}, site_); }

  Stmt streaming(const Team& team) const {
    TeamKernel kernel(site_, nest_, team);
    kernel.stride_in_vectors(site_);
    return kernel.named({}, "A team of threads shares each inner loop.", site_);
  }

  Block streaming() const {
    Block code;
    const Team team = declare_streaming_team(code, main_sweep(nest_), longer_than_, site_);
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
    TeamKernel kernel(site_, recompute_stores(nest_, site_), whole_block(threads));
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

  Block held_or(const RowPlan& rows, const Holding& holding, const Expr& is_long,
                const Block& otherwise) const {
    const std::string prefix = constant_value(is_long) == 1 ? "long_" : "";
    const Expr cells = named_constant(prefix + "cells", holding.cells);
    const Expr threads = named_constant(prefix + "threads", holding.threads);
    Block code;
    TeamKernel kernel(site_, nest_,
                      declare_team(code, "team", rows.length, cells, threads, site_.names));
    kernel.hold(rows, holding.cells, is_long, target_);
    kernel.kernel.resident_blocks = holding.resident_blocks;
    code.push_back(kernel.named(prefix.empty() ? "" : "long_rows",
                                "A team of threads holds each row in its registers.", site_));
    return either(
        binary(BinaryOp::LessEqual, rows.length, cast(rows.length.type(), cells * threads)), code,
        otherwise);
  }

  KernelSite& site_;
  const Target& target_ = site_.context.target;
  const Nest nest_{
      site_.nest.loops,
      with_free_ties(*with_plain_reductions(
          with_range_checks(site_.nest.body, site_.kernel.in_place, site_.names), site_.names))};
  int64_t longer_than_ = 0;  // The rows that fit no team's registers.
};

}  // namespace

Program choose_teams(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const bool is_open = site.kernel.root == RootOperation::Sweeps && !site.kernel.block;
    return is_open ? TeamChooser(site).run() : site.unchanged();
  });
}

}  // namespace heddle
