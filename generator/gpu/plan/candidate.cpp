#include "generator/gpu/plan/candidate.h"

#include <memory>

#include "generator/gpu/plan/shared_tiles.h"
#include "generator/target/thresholds/elements.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

void Candidate::spread_along_rows(int usual, const Tuning& tuning) {
  threads = tuning.threads > 0 ? tuning.threads : usual;
  plan.layout.then(&Layout::lanes, inner_axis(), threads);
}

Candidate candidate_over(const Nest& nest, RootOperation root) {
  return {.nest = nest, .root = root, .plan = plan_over(nest)};
}

Block launch_of(const Candidate& it, KernelSite site) {
  for (const std::string& remark : it.remarks) site.remark(remark);
  site.kernel.root = it.root;
  site.kernel.threads = it.threads;
  site.kernel.resident_blocks = it.resident_blocks;
  site.kernel.plan = std::make_shared<Plan>(it.plan);
  if (!it.summary.empty()) site.kernel.summary = it.summary;
  Block code = it.launcher;
  code.push_back(site.with_body(it.nest.to_block()));
  return code;
}

Offer offer_elements(const Nest& nest, const KernelSite& site) {
  Candidate it = candidate_over(nest, RootOperation::Elements);
  const bool is_brief = !contains_stmt<ForLoop, While>(nest.body);
  it.spread_along_rows(is_brief ? thresholds::brief_block : thresholds::streaming_block,
                       site.context.tuning);
  return {{it}};
}

}  // namespace heddle
