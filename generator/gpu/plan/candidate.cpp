#include "generator/gpu/plan/candidate.h"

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

Offer offer_elements(const Nest& nest, const KernelSite& site) {
  Candidate it = candidate_over(nest, RootOperation::Elements);
  const bool is_brief = !contains_stmt<ForLoop, While>(nest.body);
  it.spread_along_rows(is_brief ? thresholds::brief_block : thresholds::streaming_block,
                       site.context.tuning);
  return {{it}};
}

}  // namespace heddle
