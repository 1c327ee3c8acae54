#include "generator/schedule/merge_loops.h"

#include "generator/analysis/axis_facts.h"
#include "generator/schedule/kernel_pass.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

void merge(size_t outer_at, size_t inner_at, KernelSite& site) {
  Nest& nest = site.nest;
  const ForLoop outer = nest.loops[outer_at];
  ForLoop& inner = nest.loops[inner_at];
  site.remark("loops '" + stem_of(outer.counter.name) + "' and '" + stem_of(inner.counter.name) +
              "' are merged");
  nest.body =
      rewrite_exprs(substitute(nest.body, {{outer.counter.name, outer.begin}}), collect_terms);
  inner.end = collect_terms(inner.begin + trip_count(outer) * trip_count(inner));
  nest.loops.erase(nest.loops.begin() + static_cast<ptrdiff_t>(outer_at));
}

bool merge_one_pair(KernelSite& site) {
  for (size_t inner = site.nest.loops.size(); inner-- > 0;) {
    for (size_t outer = site.nest.loops.size(); outer-- > 0;) {
      if (outer == inner || !run_as_one(site.nest, outer, inner)) continue;
      merge(outer, inner, site);
      return true;
    }
  }
  return false;
}

Block merge_in_kernel(KernelSite& site) {
  return merge_one_pair(site) ? merge_in_kernel(site) : Block{site.with_body(site.nest.to_block())};
}

}  // namespace

Program merge_loops(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, merge_in_kernel);
}

}  // namespace heddle
