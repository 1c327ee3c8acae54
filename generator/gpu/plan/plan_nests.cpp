#include "generator/gpu/plan/plan_nests.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <ranges>
#include <span>

#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/borders/border_plan.h"
#include "generator/gpu/plan/borders/bordered_nest.h"
#include "generator/gpu/plan/candidate.h"
#include "generator/gpu/plan/check_settings.h"
#include "generator/gpu/plan/expand_short_loops.h"
#include "generator/gpu/plan/flatten_rows.h"
#include "generator/gpu/plan/gather_plan.h"
#include "generator/gpu/plan/rank_candidates.h"
#include "generator/gpu/plan/records/aligned_rows.h"
#include "generator/gpu/plan/records/turned_lines.h"
#include "generator/gpu/plan/stencil_plan.h"
#include "generator/gpu/plan/strip_plan.h"
#include "generator/gpu/plan/transpose_plan.h"
#include "generator/gpu/plan/vector_plan.h"
#include "generator/gpu/plan/windows/halo_plan.h"
#include "generator/normalize/fold_tables.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/target/thresholds/elements.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct NamedPlanner {
  std::string_view name;
  Planner offer;
};

// Of two candidates that cost about the same, the earlier wins.
constexpr auto planners = std::to_array<NamedPlanner>({
    {"transpose", offer_transposes},
    {"halos", offer_halos},
    {"stencil", offer_stencils},
    {"gathers", offer_gathers},
    {"strips", offer_strips},
    {"vectors", offer_vectors},
    {plain_planner, offer_elements},
});

// The launcher takes the first candidate whose test holds. The last has none.
struct Choice {
  std::vector<Candidate> candidates;
  std::vector<std::string> refusals;
  std::string impossible;
  bool is_written_out = false;
};

Choice choice_for(const Nest& nest, const KernelSite& site, const Function& host) {
  Choice choice;
  for (const NamedPlanner& planner : planners) {
    Offer offer = planner.offer(nest, site);
    const bool is_served =
        !std::ranges::all_of(choice.candidates, [](auto& it) { return !!it.when; });
    if (!offer.refusal.empty() && !is_served) choice.refusals.push_back(offer.refusal);
    if (!offer.impossible.empty() && !is_served) choice.impossible = offer.impossible;
    for (Candidate& it : offer.candidates) {
      it.plan.name = planner.name;
      choice.candidates.push_back(std::move(it));
    }
  }
  choice.candidates = ranked(std::move(choice.candidates), host.expected, site.context);
  return choice;
}

Block first_that_holds(std::span<const Candidate> candidates, const KernelSite& site) {
  const Candidate& it = candidates.front();
  if (candidates.size() == 1) return launch_of(it, site);
  KernelSite variant = site;
  variant.kernel.label = site.label_for(it.label);
  const Block chosen = launch_of(it, variant);
  return either(it.when, chosen, first_that_holds(candidates.subspan(1), site));
}

Block planned(const Choice& choice, const KernelSite& site) {
  for (const std::string& why : choice.refusals) site.decline(why);
  if (choice.impossible.empty()) return first_that_holds(choice.candidates, site);
  refuse_settings(site.location, choice.impossible, site.context);
  return site.unchanged();
}

Choice in_best_form(const Nest& nest, const KernelSite& site, const Function& host) {
  if (auto expanded = with_short_loops_expanded(nest, site.names)) {
    expanded->body = with_tables_folded(expanded->body, host);
    Choice it = choice_for(*expanded, site, host);
    it.is_written_out = true;
    const Candidate& usual = it.candidates.back();
    if (usual.root != RootOperation::Elements || !usual.plan.layout.registers.empty() ||
        !it.impossible.empty())
      return it;
  }
  return choice_for(nest, site, host);
}

Choice for_interior_or_whole(const KernelSite& site, const Function& host) {
  for (const BorderedNest& parts : ways_to_border(site.nest)) {
    Choice choice = in_best_form(parts.interior, site, host);
    const auto joins = [&](Candidate& it) { return join_border(it, parts); };
    if (std::ranges::all_of(choice.candidates, joins)) return choice;
  }
  return in_best_form(site.nest, site, host);
}

Block flat_or(const Choice& best, const KernelSite& site, const Function& host) {
  const Candidate& usual = best.candidates.back();
  const auto flat = usual.is_idle
                        ? flattened(BorderedNest::of(usual.nest, usual.plan).whole, site.names)
                        : std::nullopt;
  const Expr is_flat =
      flat ? simplify(all_of({usual.is_idle, flat->fits})) : constant(bool_type, 0);
  if (evaluate(is_flat) == 0) return planned(best, site);
  site.remark("short rows are walked as one loop");
  const Choice walk = choice_for(flat->nest, site, host);
  if (evaluate(is_flat)) return planned(walk, site);
  KernelSite variant = site;
  variant.kernel.label = site.label_for("short_rows");
  const Block chosen = planned(walk, variant);
  return either(is_flat, chosen, planned(best, site));
}

Block plan_kernel(KernelSite& site, const Function& host) {
  if (site.nest.loops.empty() || site.kernel.plan || site.kernel.root != RootOperation::None)
    return site.unchanged();
  const Choice best = for_interior_or_whole(site, host);
  if (best.is_written_out) site.remark("short loops are written out");
  const Candidate& usual = best.candidates.back();
  const bool has_plain_vectors = usual.root == RootOperation::Vectors &&
                                 !BorderedNest::of(usual.nest, usual.plan).has_border();
  const auto aligned = has_plain_vectors ? as_aligned_rows(usual.nest, site) : std::nullopt;
  Block code = flat_or(best, site, host);
  for (const auto& it : {turned_records(site.nest, site), aligned}) {
    if (!it) continue;
    KernelSite variant = site;
    variant.kernel.label = site.label_for(it->label);
    code = either(it->when, launch_of(*it, variant), code);
  }
  return code;
}

}  // namespace

Block plan_plainly(KernelSite& site, const char* summary) {
  Candidate it = candidate_over(site.nest, RootOperation::None);
  it.spread_along_rows(thresholds::streaming_block, {});
  it.summary = summary;
  return launch_of(it, site);
}

Program plan_fallbacks(Program program, const PassContext& context) {
  const auto plan = [](KernelSite& site) {
    const bool is_product = long_loop_depth(site.kernel.body, thresholds::unsplit_trips) > 2;
    if (!is_product || site.nest.loops.empty() || scatters_in(site.kernel.body).empty() ||
        contains_stmt<Reduce>(site.kernel.body) || site.kernel.plan)
      return site.unchanged();
    return plan_plainly(site, "For rows that overlap: one iteration a thread.");
  };
  Names names(program.host);
  program.host.body = edit_stmts<IfThenElse>(program.host.body, [&](IfThenElse& branch) {
    if (branch.role == BranchRole::Guard)
      branch.else_body = rewrite_kernels(branch.else_body, names, context, plan);
  });
  return program;
}

Program plan_nests(Program program, const PassContext& context) {
  if (const std::string& wanted = context.tuning.plan;
      !wanted.empty() && std::ranges::count(planners, wanted, &NamedPlanner::name) == 0) {
    refuse_settings(
        program.host.location,
        fmt::format("plan is {}, and must be one of {}", wanted,
                    fmt::join(planners | std::views::transform(&NamedPlanner::name), ", ")),
        context);
  }
  program = rewrite_kernels(program, context,
                            [&](KernelSite& site) { return plan_kernel(site, program.host); });
  remark_unused_settings(program, context);
  return program;
}

}  // namespace heddle
