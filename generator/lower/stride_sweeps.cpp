#include "generator/lower/stride_sweeps.h"

#include <fmt/core.h>

#include "generator/lower/builders.h"
#include "generator/lower/launch_teams.h"
#include "generator/lower/team_code.h"
#include "generator/lower/vector_sections.h"

namespace heddle {
namespace {

using namespace ir;

Stmt strided(const Var& counter, const Expr& begin, const Expr& end, Block body) {
  return make(ForLoop{counter, begin + team_thread(), end, std::move(body), Binding::Serial,
                      cast(index_type, team_size())});
}

Block stride_along(const ForLoop& sweep, KernelSite& site) {
  Nest nest{site.nest.loops, sweep.body};
  nest.loops.push_back(sweep);
  VectorPlan plan = plan_vectors(nest, site.context.target);
  if (!plan.refusal.empty()) {
    site.remark("not vectorized: " + plan.refusal);
    return {strided(sweep.counter, sweep.begin, sweep.end, sweep.body)};
  }
  const VectorSections sections(nest, std::move(plan), site.names);
  const Var edge = site.names.fresh("edge", index_type);
  const Var vector = site.names.fresh("vector", index_type);
  const Expr zero = constant(index_type, 0);
  site.remark(fmt::format("vectorized by {}, aligned to '{}'", sections.plan().lanes,
                          sections.anchor_name()));
  return {comment("Single elements at the ends, then whole vectors, aligned to " +
                  sections.anchor_name() + "."),
          sections.split(), strided(edge, zero, sections.edges(), sections.edge(edge)),
          strided(vector, zero, sections.vectors(), sections.vector(vector))};
}

Block stride_in_kernel(KernelSite& site) {
  const Kernel& kernel = site.kernel;
  if (kernel.root != RootOperation::Sweeps || !kernel.workload.empty()) return site.unchanged();
  const Spreading spreading{.spread = [&](const ForLoop& it) { return stride_along(it, site); }};
  return launch_teams(team_code(site.nest.body, spreading, site), false, site);
}

}  // namespace

Program stride_sweeps(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, stride_in_kernel);
}

}  // namespace heddle
