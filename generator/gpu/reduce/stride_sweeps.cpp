#include "generator/gpu/reduce/stride_sweeps.h"

#include <fmt/core.h>

#include "generator/gpu/reduce/launch_teams.h"
#include "generator/gpu/reduce/team_code.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/vector_sections.h"
#include "generator/parallelize/reductions/teams.h"

namespace heddle {
namespace {

using namespace ir;

class Strider {
 public:
  Strider(KernelSite& site, const Block& launcher)
      : site_(site),
        threads_(has_multiprocessor_ ? site.kernel.threads
                                     : fixed_threads_in(site.kernel.block, launcher)) {}

  Block run() {
    const Spreading spreading{.spread = [&](const ForLoop& sweep) { return spread(sweep); }};
    return launch_teams(team_code(site_.nest.body, spreading, site_), has_multiprocessor_, site_);
  }

 private:
  ForLoop strided(const Var& counter, const Expr& begin, const Expr& end, Block body) const {
    // To unroll a loop whose step is no constant, nvcc first divides.
    const Expr step = threads_ ? named_constant("threads", *threads_) : team_size();
    return {counter,         begin + team_thread(), end,
            std::move(body), Binding::Serial,       cast(index_type, step)};
  }

  Block spread(const ForLoop& sweep) {
    Nest nest{site_.nest.loops, sweep.body};
    nest.loops.push_back(sweep);
    VectorPlan plan = plan_vectors(nest, site_.context.target);
    if (!plan.refusal.empty()) {
      site_.decline("not vectorized: " + plan.refusal);
      return {make(strided(sweep.counter, sweep.begin, sweep.end, sweep.body))};
    }
    const VectorSections sections(nest, std::move(plan), site_.names);
    site_.remark(sections.remark());
    const Var edge = site_.names.fresh("edge", index_type);
    const Var vector = site_.names.fresh("vector", index_type);
    const Expr zero = constant(index_type, 0);
    const bool runs_backwards = has_multiprocessor_ && done_++ % 2 == 1;
    ForLoop vectors =
        strided(vector, zero, sections.vectors(),
                sections.vector(runs_backwards ? sections.vectors() - 1 - vector : vector));
    if (has_multiprocessor_) vectors.binding = Binding::Unrolled;
    return {comment(fmt::format("Single elements at the ends, then whole vectors, aligned to {}{}.",
                                sections.anchor_name(),
                                runs_backwards ? ", from the end that is still cached" : "")),
            sections.split(), make(strided(edge, zero, sections.edges(), sections.edge(edge))),
            make(vectors)};
  }

  KernelSite& site_;
  // Such a team is as large as can be, and needs several loads of each thread in flight.
  const bool has_multiprocessor_ = site_.kernel.resident_blocks == 1;
  const std::optional<int64_t> threads_;
  int done_ = 0;
};

}  // namespace

Program stride_sweeps(Program program, const PassContext& context) {
  const Block launcher = program.host.body;
  return rewrite_kernels(std::move(program), context, [&](KernelSite& site) {
    const bool strides = site.kernel.root == RootOperation::Sweeps && site.kernel.workload.empty();
    return strides ? Strider(site, launcher).run() : site.unchanged();
  });
}

}  // namespace heddle
